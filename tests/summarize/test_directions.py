"""Directions of outcomes and sample sizes, on model-written sentences."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from differentia.summarize.evidence.directions import ResultSentence
from differentia.summarize.evidence.studies import sample_size


def direction(text, outcome, treated="zorvadine", control="melitrex"):
    def spans(name):
        return [match.span() for match in re.finditer(name, text, re.IGNORECASE)]

    return ResultSentence(text, spans(treated), spans(control)).direction(spans(outcome)[0])


@pytest.mark.parametrize(
    ("text", "outcome", "expected"),
    [
        ("Pain was lower with zorvadine than with placebo.", "pain", "lower"),
        ("Pain was lower with placebo than with zorvadine.", "pain", "higher"),
        ("Compared with placebo, zorvadine reduced pain.", "pain", "lower"),
        ("Compared with zorvadine, melitrex reduced pain.", "pain", "higher"),
        ("Zorvadine caused less nausea but more headache than melitrex.", "nausea", "lower"),
        ("Zorvadine caused less nausea but more headache than melitrex.", "headache", "higher"),
        ("Zorvadine reduced pain significantly more than placebo.", "pain", "lower"),
        ("Muscle mass decreased less in the zorvadine group than in controls.", "muscle mass", "higher"),
        ("The reduction in pain was greater with zorvadine than with placebo.", "pain", "lower"),
        ("Zorvadine gave a smaller increase in weight than melitrex (p = 0.01).", "weight", "lower"),
        ("Zorvadine improved fatigue compared with usual care.", "fatigue", "lower"),
        ("Zorvadine improved quality of life compared with usual care.", "quality of life", "higher"),
        ("Response was seen with zorvadine and melitrex (41% vs 22%, p = 0.003).", "response", "higher"),
        ("Response was seen with melitrex and zorvadine (41% vs 22%, p = 0.003).", "response", "lower"),
        ("Pain did not differ between the groups.", "pain", "no difference"),
        ("There was no significant difference in the decrease of pain.", "pain", "no difference"),
        ("Zorvadine did not significantly reduce pain.", "pain", "no difference"),
        ("Pain was lower with zorvadine than with placebo (p = 0.31).", "pain", "no difference"),
        ("Nausea was similar, whereas zorvadine reduced pain (P<.001).", "nausea", "no difference"),
        ("Nausea was similar, whereas zorvadine reduced pain (P<.001).", "pain", "lower"),
        ("Worsening of quality of life was less common with zorvadine.", "quality of life", "higher"),
        ("Zorvadine countered the decrease in activity.", "activity", "higher"),
        # Not a comparison of the arms, or not said plainly.
        ("We tested whether zorvadine reduced pain.", "pain", None),
        ("Zorvadine may reduce pain.", "pain", None),
        ("Pain decreased significantly in both groups.", "pain", None),
        ("Pain decreased from baseline with zorvadine (p < 0.01).", "pain", None),
        ("At baseline, pain was higher in the zorvadine group than in the placebo group.", "pain", None),
        ("Pain was higher in women than in men.", "pain", None),
        ("Zorvadine improved the ratio compared with placebo.", "ratio", None),
        ("Pain decreased during zorvadine.", "pain", None),
        ("Among women given zorvadine, smokers had less pain than others.", "pain", None),
        ("Lower pain was significantly associated with sleep.", "pain", None),
        ("Many had zorvadine dose reductions, and 8% reported pain.", "pain", None),
        ("Zorvadine reduced pain in the activity arm (p = 0.01).", "activity", None),
        ("There was a trend to lower pain with zorvadine than with placebo.", "pain", None),
    ],
)
def test_an_outcome_has_the_direction_that_its_clause_states(text, outcome, expected):
    assert direction(text, outcome) == expected


@given(
    st.sampled_from(
        [
            "Tremor was {way} with {a} than with {b}.",
            "Patients on {a} had {way} tremor than those on {b} (p = 0.002).",
            "Compared with {b}, {a} led to significantly {way} tremor.",
            "Sleep was unchanged; tremor was significantly {way} in the {a} arm versus the {b} arm.",
        ]
    ),
    st.sampled_from(["higher", "lower"]),
)
def test_swapping_the_arms_reverses_a_direction(frame, way):
    assert direction(frame.format(a="zorvadine", b="melitrex", way=way), "tremor") == way
    reverse = {"higher": "lower", "lower": "higher"}[way]
    assert direction(frame.format(a="melitrex", b="zorvadine", way=way), "tremor") == reverse


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["We randomly assigned 1,204 women to zorvadine (n = 600) or placebo (n = 604)."], 1204),
        (["One hundred and twelve adults with asthma were enrolled."], 112),
        (["Of 900 patients screened, 310 were randomised.", "Twelve patients died."], 310),
        (["Children (n = 88) were randomised to two diets for 12 weeks."], 88),
        (["Participants were randomly assigned to yoga (n = 31) or usual care (n = 29)."], 60),
        (["Twenty-three women were randomized to yoga and 21 women to the control group."], 44),
        (["Two multicenter studies randomly assigned children to a spray or placebo."], None),
        (["Patients aged 65 years took 20 mg for 6 months in 2019."], None),
        (["The model was trained on 5,000 images."], None),
    ],
)
def test_the_sample_size_is_the_number_randomised(sentences, expected):
    size = sample_size(sentences)
    assert (size and size.people) == expected
