"""The tuned settings of the methods `coverage` and `aspects`. docs/summaries.md measures what each one adds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Settings of the reference summary model, of the greedy selector, and of claims.

    Attributes:
        reference_words: The length of a reference summary.
        lead: How fast a sentence's probability of being in a reference falls with its position in its document.
        model_share: The weight of the fitted story, against the counts, in dividing a word among the groups.
        sharpness: The power of the story's probabilities there. A model of bursts damps a group's own words.
        contrast: How much a word's mean value to all groups counts against its value to this one.
        empty_groups: Groups with no words that join that mean, so that among few groups shared words keep some value.
        bigrams: The weight of a bigram beside a word.
        bigram_contrast: The share of `contrast` that applies to bigrams, whose counts are sparse.
        stop_words: The weight of an n-gram that has no counted word.
        same_document: The factor for each sentence that was already taken from the same document.
        standalone: Whether `coverage` marks down sentences that depend on their context.
        length_offset: Added to a sentence's length, so that scraps do not win on density.
        slack: The share of a limit in words that may stay unused, so that a summary is not padded.
        stress: What `aspects` multiplies `contrast` by, since claims are full of words that all research uses.
        opening_words: The most words that `aspects` keeps for context.
        findings: The weight of findings beside methods, in dividing the other words between the two.
        claim_gain: Added to a claim's marginal gain, since a strong claim is worth quoting even in words already used.
        focus: The power of how much a summary's claim holds of its group's words.
        on_subject: The quantile of that amount beyond which more does not count.
        uncued: The factor for a claim with no cue word. One with two is not marked down.
        restated: The factor for a full paper's abstract and conclusions, whose claims its body makes with particulars.
        quote_words: The best length of a cell's quote.
        unmentioned: The gain of a quote with none of its cell's terms, where the first term adds 1.
    """

    reference_words: float = 135
    lead: float = 0.07
    model_share: float = 0.7
    sharpness: float = 1.5
    contrast: float = 1.0
    empty_groups: float = 0.4
    bigrams: float = 0.5
    bigram_contrast: float = 0.3
    stop_words: float = 0.65
    same_document: float = 0.85
    standalone: bool = True
    length_offset: float = 3
    slack: float = 0.07
    stress: float = 1.13
    opening_words: int = 120
    findings: float = 2.25
    claim_gain: float = 0.1
    focus: float = 3.0
    on_subject: float = 0.85
    uncued: float = 0.4
    restated: float = 0.1
    quote_words: float = 25
    unmentioned: float = 0.2


DEFAULT_RECIPE = Recipe()
