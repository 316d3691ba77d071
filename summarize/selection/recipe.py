"""The tuned settings of the methods `coverage` and `aspects`. docs/summaries.md measures what each one adds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Settings of the reference summary model, of the greedy selector, and of claims.

    Attributes:
        reference_words: The length of a reference summary.
        lead: How fast a sentence's probability of being in a reference falls with its position in its document.
        burstiness: The overdispersion of an n-gram's count in a reference: 1 over the negative binomial's shape.
        model_share: The weight of the fitted story, against the counts, in dividing a word among the groups.
        sharpness: The power of the story's probabilities there. A model of bursts damps a group's own words.
        contrast: How much a word's mean value to all groups counts against its value to this one.
        empty_groups: Groups with no words that join that mean, so that among few groups shared words keep some value.
        bigrams: The weight of a bigram beside a word.
        bigram_contrast: The share of `contrast` that applies to bigrams, whose counts are sparse.
        stop_words: The weight of an n-gram that has no counted word.
        same_document: The factor for each sentence that was already taken from the same document.
        length_offset: Added to a sentence's length, so that scraps do not win on density.
        stress: What `aspects` multiplies `contrast` by, since claims are full of words that all research uses.
        opening_words: The most words that `aspects` keeps for context.
        findings: The weight of findings beside methods, in dividing the other words between the two.
        claim_gain: Added to a claim's marginal gain, since a strong claim is worth quoting even in words already used.
        confidence: The power of how sure the aspect of a summary's claim is. The lower, the more its words decide.
        focus: The power of how much a summary's claim holds of its group's words.
        on_subject: The quantile of that amount beyond which more does not count.
        restated: The factor for a full paper's abstract and conclusions, whose claims its body makes with particulars.
        quote_words: The best length of a cell's quote.
        unmentioned: The gain of a cell's second quote if it has none of its terms, where the first term adds 1.
    """

    reference_words: float = 115
    lead: float = 0.07
    burstiness: float = 0.4
    model_share: float = 0.6
    sharpness: float = 1.5
    contrast: float = 1.0
    empty_groups: float = 0.4
    bigrams: float = 0.65
    bigram_contrast: float = 0.4
    stop_words: float = 0.3
    same_document: float = 0.85
    length_offset: float = 3
    stress: float = 1.13
    opening_words: int = 120
    findings: float = 2.0
    claim_gain: float = 0.22
    confidence: float = 0.33
    focus: float = 3.0
    on_subject: float = 0.85
    restated: float = 0.1
    quote_words: float = 25
    unmentioned: float = 0.2


DEFAULT_RECIPE = Recipe()
