"""Generated news-like documents with planted units of all four types.

A fact is a clause from a small grammar. A few actors and places recur in most facts, as an event's theme does, and
other words recur by probability. A rewording swaps synonyms, drops or changes a detail and moves a phrase.
"""

import random
from dataclasses import dataclass

from .cases import GoldUnit, UnitCase


def _choices(text: str) -> list[list[str]]:
    return [[form.strip() for form in entry.split("/")] for entry in text.replace("\n", " ").split(",")]


_ACTORS = _choices(
    """the city council/councillors, rescue workers/emergency crews, the transport ministry/the ministry,
    Governor Halloran/the governor, police officers/police, the port authority/port officials,
    local residents/villagers, army engineers/soldiers, the power company/the utility, union leaders/the union,
    health inspectors/inspectors, Mayor Okafor/the mayor, the insurers/insurance firms, volunteers/aid groups"""
)
_VERBS = _choices(
    """closed/shut, repaired/mended, bought/purchased, inspected/examined, moved/relocated, destroyed/wrecked,
    ordered/requested, found/discovered, delivered/supplied, seized/confiscated, reopened/restored, counted/tallied,
    abandoned/deserted, guarded/protected, hired/rented, cleaned/washed, built/constructed, sold/auctioned,
    replaced/exchanged, tested/checked, photographed/filmed, emptied/drained, lost/mislaid, donated/gave,
    removed/cleared, reinforced/strengthened, borrowed/leased, returned/sent back, listed/registered, sealed/locked"""
)
_QUALITIES = _choices(
    """damaged/broken, temporary/makeshift, flooded/waterlogged, large/big, ageing/old, private/privately owned,
    empty/vacant, heavy/bulky, imported/foreign, unsafe/dangerous, portable/mobile, wooden/timber, spare/surplus,
    contaminated/polluted, historic/ancient, modern/new, stranded/trapped, costly/expensive, rusty/corroded,
    military/armoured, electric/battery, unlicensed/illegal, narrow/slim, frozen/icy, concrete/cement"""
)
_THINGS = _choices(
    """storage tanks/tanks, fishing boats/trawlers, school buildings/schools, water pumps/pumps, trucks/lorries,
    generators/diesel generators, shelters/refuges, footbridges/bridges, warehouses/depots, ambulances/medical vans,
    railway carriages/coaches, radio masts/antennas, grain silos/silos, helicopters/aircraft, houses/homes,
    pipelines/gas mains, cranes/hoists, tents/marquees, freight containers/crates, barriers/fences,
    ferries/passenger ships, tractors/farm machines, hospital beds/cots, tunnels/underpasses, shops/stores,
    cables/wires, sandbags/sacks, turbines/rotors, buses/minibuses, factories/plants,
    computers/laptops, boilers/furnaces"""
)
_PLACES = _choices(
    """near the refinery/close to the refinery, in Karsova/in the town of Karsova, along the coast/on the shore,
    at the airport/at the airfield, outside the stadium/by the stadium, in the northern district/in the north,
    beside the reservoir/next to the reservoir, across the valley/throughout the valley, on Tellmark Island/on Tellmark,
    behind the market/behind the bazaar, at the border/at the frontier, in the capital/in the capital city"""
)
_TIMES = _choices(
    """on Monday/early on Monday, on Wednesday/late on Wednesday, overnight/during the night, last week/a week ago,
    before dawn/before sunrise, in March/last March, at noon/at midday, on Friday/by Friday, yesterday/a day earlier,
    over the weekend/at the weekend"""
)
_REASONS = _choices(
    """after the storm/following the storm, despite protests/despite objections, to prevent looting/to stop looters,
    because of the blaze/because of the fire, under a court order/on a judge's order, to save money/to cut costs,
    without warning/without notice, amid safety fears/over safety concerns, with federal help/with federal aid,
    after the earthquake/after the quake, to speed the evacuation/to hasten the evacuation,
    as a precaution/to be safe"""
)
_SOURCES = ["officials said", "according to witnesses", "a spokeswoman said", "state television reported"]
_JOINTS = [", and ", ", while ", ", but ", "; meanwhile "]
_SYNONYM_PROBABILITY = 0.35


@dataclass(frozen=True)
class _Fact:
    core: tuple[list[str], ...]  # actor, verb, figure, quality, thing; each with its synonyms
    details: tuple[list[str], ...]

    def told(self, rng: random.Random | None = None) -> str:
        """In its first wording, or reworded at random."""
        if rng is None:
            return " ".join(forms[0] for forms in (*self.core, *self.details))
        details = rng.sample(self.details, max(1, len(self.details) - rng.randint(0, 1)))
        parts = [*details[:1], *self.core, *details[1:]] if rng.random() < 0.4 else [*self.core, *details]
        text = " ".join(forms[-1] if rng.random() < _SYNONYM_PROBABILITY else forms[0] for forms in parts)
        return f"{text}, {rng.choice(_SOURCES)}" if rng.random() < 0.3 or text == self.told() else text


def _draw_fact(rng: random.Random, themes: list[list[list[str]]], details: int) -> _Fact:
    """Actors, places and reasons follow Zipf's law in the order of `themes`, which gives an event its theme."""
    actor, place, reason = (rng.choices(own, [1 / n for n in range(1, len(own) + 1)])[0] for own in themes)
    figure = [str(rng.randint(2, 400)) if rng.random() < 0.5 else rng.choice(["several", "some", "many"])]
    core = actor, rng.choice(_VERBS), figure, rng.choice(_QUALITIES), rng.choice(_THINGS)
    return _Fact(core, tuple(rng.sample([place, rng.choice(_TIMES), reason], details)))


def planted_case(seed: int, documents: int = 2, facts: int = 24) -> UnitCase:
    """One event's documents. A pair has about 35 sentences, as the paper's pairs do, and its own mix of types."""
    rng = random.Random(seed)
    themes = [rng.sample(words, len(words)) for words in (_ACTORS, _PLACES, _REASONS)]
    mix = [rng.uniform(0.3, 1) for _ in range(3)] + [rng.uniform(0.8, 1.6)]
    kinds = ["copy", "similar", "clause", "unique"]
    types = kinds + rng.choices(kinds, mix, k=facts - len(kinds))
    rng.shuffle(types)
    drafts: list[list[tuple[str, list[int]]]] = [[] for _ in range(documents)]  # a sentence, and its facts
    for number, kind in enumerate(types):
        fact = _draw_fact(rng, themes, 1 if kind == "clause" else rng.randint(2, 3))
        least = documents if number == types.index("similar") else 2  # so that no document is empty
        tellers = rng.sample(range(documents), 1 if kind == "unique" else rng.randint(least, documents))
        for turn, teller in enumerate(tellers):
            if kind != "clause":
                drafts[teller].append((fact.told(rng if kind == "similar" and turn else None), [number]))
                continue
            clause, own = fact.told(rng if rng.random() < 0.3 else None), drafts[teller]
            waiting = [i for i, (_, held) in enumerate(own) if len(held) == 1 and types[held[0]] == "clause"]
            alone = [i for i in waiting if not any(joint in own[i][0] for joint in _JOINTS)]
            if turn and alone:  # a sentence with two shared clauses
                text, held = own[alone[-1]]
                own[alone[-1]] = (text + rng.choice(_JOINTS) + clause, [*held, number])
            elif turn and rng.random() < 0.5:
                own.append((clause, [number]))
            else:
                joint, filler = rng.choice(_JOINTS), _draw_fact(rng, themes, 1).told()
                own.append((joint.join(rng.sample([clause, filler], 2)), [number]))
    if rng.random() < 0.5:  # half of the events are reported in no common order
        for draft in drafts:
            rng.shuffle(draft)
    places = [(d, i, held) for d, draft in enumerate(drafts) for i, (_, held) in enumerate(draft)]
    gold = [GoldUnit(kind, frozenset((d, i) for d, i, held in places if n in held)) for n, kind in enumerate(types)]
    texts = [[f"{text[0].upper()}{text[1:]}." for text, _ in draft] for draft in drafts]
    return UnitCase(f"generated {seed}", texts, {"units": gold})
