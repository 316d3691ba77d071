"""The parts and the tuned constants of the method `coverage`."""

from dataclasses import dataclass

# An account of a document
ACCOUNT_WORDS = 135
LEAD_SENTENCES = 15  # a document says what it is about early: this sentence counts half as much as the first
CLOSE_SENTENCES, CLOSE = 8, 0.4  # and again in about this many last sentences, which count this much more
SELF_WITNESS = 0.05  # a sentence is no witness for its own terms, so one document's evidence keeps only this share
MODEL_SHARE = 0.7  # the rest of a value comes straight from the group's counts
SHARPNESS = 1.5  # a model of bursts damps a group's own words, and an account dwells on them
UNSEEN_PAIR = 1.0  # a pair of the group's commonest words counts as used by this many more documents

# What a term is worth
MOST_USES = 14  # further uses of a term are worth nothing
SILENT_GROUP = 0.15  # this much of a group that uses no term joins the mean, so that shared words keep some worth
PAIR_CONTRAST = 0.3  # pairs are too sparse to be set against each other as fully as words
EVIDENCE_WORDS = 70  # in a group of this many words, the contrast counts half
PAIR_WORDS, PAIR_POWER = 15_000, 0.16  # the more text a group has than this, the less a recurring pair shows
UNCOUNTED = 0.65  # the worth of a stop word, or of a pair of them, beside that of a counted one
BURSTINESS = (0.4, 0.2)  # 1 / the negative binomial's shape, for counted words and for others

# Which sentences compete
SHORTLIST = 1200  # sentences that compete, or more for a long summary
LENGTH_OFFSET = 3  # added to a sentence's length, so that scraps do not win on density
SENTENCE_OFFSET = 25  # and where the limit is in sentences, so that each says much
SUBSTANCE = 5  # a sentence with fewer counted words than this is marked down
RARE_WORD = 0.95  # the factor for each word too rare for the vocabulary: mostly names and misprints
MIDDLE = 0.85  # the factor for a sentence deep inside a long document
OPENING_SENTENCES = 20  # a conclusion is taken to have half as many
ENOUGH = 0.91  # past this share of a word limit, a summary is not padded with whatever still fits
SENTENCES_PER_EXCHANGE = 5  # searching a few sentences harder only fits the noise in their weights
ALL_EXCHANGES = 2400  # shared among the groups

# The search
REPEAT = 0.7  # two sentences say the same if this share of the shorter one's counted words is in the other
FACT_REPEAT = 0.2  # what is left of a sentence whose facts have all been stated
OVERHEAD = 150  # words added to a summary's length in judging it, so that a shorter one does not win by default


@dataclass(frozen=True)
class Recipe:
    """The parts of `coverage`. Each can be turned off to see what it adds."""

    contrast: float = 1.0  # how much a term's usual chance counts against its chance in the group
    pairs: float = 0.64  # a word pair's worth beside a word's
    position: bool = True  # whether a sentence's place in its document matters
    standalone: bool = True  # whether to mark down sentences that lean on their surroundings
    same_document: float = 0.85  # the factor for each sentence already taken from the same document
    exchanges: int = 100  # the most attempts to improve a summary by replacing some of its sentences


DEFAULT_RECIPE = Recipe()
