"""Between versions, every edit is a change unless it is known to be harmless."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus.text import Analyzer
from differentia.summarize.units.differences import describe_disputes
from differentia.summarize.units.revisions import find_changes
from differentia.summarize.units.text import analyze

ENGLISH = Analyzer()


def changes(old, new, analyzer=ENGLISH):
    sentences = [analyze(old, analyzer), analyze(new, analyzer)]
    found = describe_disputes(sentences, {kind: list(sides) for kind, sides in find_changes(*sentences).items()})
    return {each.kind: each.wordings for each in found}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "The host must insure the guest.",
            "The guest must insure the host.",
            {"word": ["host, guest", "guest, host"]},
        ),
        ("Ann pays Bob.", "Bob pays Ann.", {"name": ["Ann, Bob", "Bob, Ann"]}),
        ("Shares of class A carry a vote.", "Shares of class C carry a vote.", {"name": ["A", "C"]}),
        ("Shares of class A carry a vote.", "Shares of class carry a vote.", {"name": ["A", ""]}),
        ("Crates go to the depot.", "Crates go from the depot.", {"opposite": ["to", "from"]}),
        ("The donor is Rh+ today.", "The donor is Rh− today.", {"opposite": ["+", "−"]}),
        ("Cells were CD4- and small.", "Cells were CD4 and small.", {"word": ["-", ""]}),
        ("It is due on 05/06/2031.", "It is due on 06/05/2031.", {"figure": ["05/06/2031", "06/05/2031"]}),
        ("Pay within 30 days.", "Pay within one month.", {"figure": ["30 days", "one month"]}),
        ("The fee rises by 5.", "The fee rises by 5%.", {"figure": ["5", "5%"]}),
        ("It holds 10⁵ cells.", "It holds 10⁶ cells.", {"word": ["⁵", "⁶"]}),
        ("It draws 5 mW.", "It draws 5 MW.", {"figure": ["5 mW", "5 MW"]}),
        ("Growth is strong.", "Growth is solid.", {"word": ["strong", "solid"]}),
        ("The gate is locked.", "The gate was locked.", {"word": ["is", "was"]}),
        ("A few objected.", "Few objected.", {"word": ["A", ""]}),
        ("Only staff may park here.", "Staff may park only here.", {"qualifier": ["Only", "only"]}),
        ("We refund the fee.", "We refund the fee if it rains.", {"condition": ["", "if it rains"]}),
        ("The plan covers travel.", "The plan doesn't cover travel.", {"negation": ["covers", "doesn't cover"]}),
    ],
)
def test_a_change_has_its_kind_and_words(old, new, expected):
    assert changes(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We ship tea but do not ship rice.", "We do not ship tea but ship rice."),
        ("Not all were told.", "All were not told."),
        ("The guest pays the host.", "The guest is paid by the host."),
        ("The host pays the guest.", "The guest was paid by the host."),
        ("The host may pay the guest.", "The guest must be paid by the host."),
        ("The old guest is paid by the host.", "The old host pays the guest."),
        ("Trains run from Leeds to York.", "Trains run from York to Leeds."),
        ("Staff in Leeds report to managers.", "Staff report to managers in Leeds."),
        ("If it rains, the roof leaks.", "If the roof leaks, it rains."),
        ("Ann pays Bob and Cy pays Di.", "Ann pays Cy and Bob pays Di."),
        ("Ann and Bob get 3 and 5 respectively.", "Bob and Ann get 3 and 5 respectively."),
        ("It sold 3 in Rome and 5 in Paris.", "It sold 3 in Paris and 5 in Rome."),
        ("Send a fax and a letter.", "Send a fax or a letter."),
        ("Clause 4.1 applies.", "Clause 4.10 applies."),
        ("Write it in C#.", "Write it in C."),
        ("No, refunds are given.", "No refunds are given."),
        ("He signs it.", "She signs it."),
        ("The employer signs.", "The employee signs."),
        ("It is safe.", "It is safe?"),
        ("See clause (a).", "See clause (b)."),
        ("We need x ≥ y.", "We need x ≤ y."),
        ("Smith is an owner.", "Smith is the owner."),
        ("About 900 people came.", "912 people came."),
        ("Net income was (500).", "Net income was 500."),
        ("Send it to us by air.", "Send it to US by air."),
        ("Call Ann and Bob in that order.", "Call Bob and Ann in that order."),
        ("Doors open at 9 a.m.", "Doors open at 9 p.m."),
    ],
)
def test_other_meanings_are_changes(old, new):
    assert changes(old, new) and changes(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The centre organised its neighbours.", "The center organized its neighbors."),
        ("Send an e-mail to the co-author.", "Send an email to the coauthor."),
        ("We can't and won't go; it's late.", "We cannot, and will not, go: it is late."),
        ("THE TERM IS “FIXED”.", 'The term is "fixed".'),
        ("The U.S. team left.", "The US team left."),
        ("The European Union agreed.", "The EU agreed."),
        ("Pay twelve thousand dollars on March 1st, 2030.", "Pay $12,000 on 1 March 2030."),
        ("It rose five per cent in one year.", "It increased 5% in 12 months."),
        ("Staff shall leave prior to noon in order to rest.", "Staff must leave before noon to rest."),
        ("Research & development is not likely.", "Research and development is unlikely."),
        ("She said that the fee is due.", "She said the fee is due."),
        ("The host must pay the guest for any loss.", "The guest must be paid by the host for any loss."),
        ("The board approved the plan.", "The plan was approved by the board."),
        ("The board has not approved the plans.", "The plans have not been approved by the board."),
        ("On Monday, three boats sank.", "Three boats sank on Monday."),
        ("If the tenant fails to pay the rent, the lease ends.", "The lease ends if the tenant fails to pay the rent."),
        ("Report it to the team within 24 hours.", "Report it within 24 hours to the team."),
        ("We sent 9 men, 3 boats and a tent.", "We sent a tent, 9 men, and 3 boats."),
        ("The host and the guest sign here.", "The guest and the host sign here."),
        ("The café takes a cheque within thirty (30) days.", "The cafe takes a check within 30 days."),
        ("The host delivers the keys to the guest.", "The keys are delivered to the guest by the host."),
        ("4. Keys cost extra.", "5. Keys cost extra."),
    ],
)
def test_known_rephrasings_are_no_changes(old, new):
    assert changes(old, new) == changes(new, old) == {}


def test_other_languages_have_changes_too():
    assert changes("Das Geld geht an die Bank.", "Das Geld geht von der Bank.", Analyzer("de"))
    assert not changes("Die E-Mail kam um 3,50 Uhr.", "Die Email kam, um 3,5 Uhr.", Analyzer("de"))


WORDS = ["host", "guest", "pays", "not", "7", "$5", "B", "to", "from", "may", "+", "Leeds"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), st.data())
def test_any_word_that_is_replaced_or_dropped_is_a_change(words, data):
    place = data.draw(st.integers(0, len(words) - 1))
    other = data.draw(st.sampled_from([word for word in [*WORDS, ""] if word != words[place]]))
    old, new = (f"Now {' '.join(own)} here." for own in (words, [*words[:place], other, *words[place + 1 :]]))
    assert changes(old, new) and not changes(old, old)
