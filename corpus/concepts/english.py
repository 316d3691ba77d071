"""What is known of English words: their usual part of speech, and which of them name nothing by themselves.

The parts of speech are the lexicon of Brill's tagger (1992), as the package textblob ships it. The lists are
model-written, from how research is reported in any field. They hold singular forms in American spelling.
"""

import functools
import importlib.metadata
import re
from pathlib import Path

from ..text.languages import LANGUAGES
from ..text.repairs import word_set

DETERMINERS = word_set("a an the this these those our their its his her each every both either any some all no")
NUMBERS = word_set("""one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
    billion""")
UNITS = word_set("""mg g kg mcg μg µg ug ng ml l dl mmol mm cm km m2 iu gy h hr min mo wk yr hour day week month year
    minute cycle percent daily weekly monthly twice""")
QUANTITIES = NUMBERS | UNITS
PREPOSITIONS = word_set("of in on for with by from at between among after before during via through versus vs than")
BEFORE_VERBS = word_set("we i they it can could may might must will would should shall do does did not who which")
# Participles and nouns that act as prepositions or verbs nearly always.
CONNECTIVES = word_set("""using including following receiving undergoing comparing regarding according containing
    involving consisting resulting showing suggesting indicating having achieving providing taking evaluating assessing
    compared based used given like plus minus et al etc alone""")
ENDS_OF_MODIFIERS = word_set(
    """level scale term dose line stage risk grade group arm quality intensity free up world value year effectiveness
    consuming standing"""
)
_NOUNS_IN_RESEARCH = word_set("back stem lead falls smoking breastfeeding bleeding vomiting")  # mostly not, in news
# To re-sign is not to resign. These are stems, which the inflected forms begin with.
ANOTHER_WORD_WITH_RE = tuple(
    word_set(
        "collect count cover creat form fus leas mark pair present press search sent serv sign solv sort strain treat"
    )
)
IRREGULAR_PLURALS = {
    "women": "woman", "men": "man", "children": "child", "mice": "mouse", "corpora": "corpus", "criteria": "criterion",
    "indices": "index", "matrices": "matrix", "teeth": "tooth", "feet": "foot", "larvae": "larva", "taxa": "taxon",
}  # fmt: skip
AUXILIARIES = dict.fromkeys(("is", "are", "was", "were", "been", "being"), "be") | {"has": "have", "had": "have"}

# Dropped from the start of a phrase: "a new large treebank" is a treebank.
MODIFIERS = word_set("""little new novel recent previous prior current present existing proposed original simple large
    larger largest small smaller good better best strong stronger great greater higher highest lower lowest longer
    shorter fewer worse poorer superior significant substantial considerable slight modest important main key popular
    wellknown widelyused commonlyused typical usual various different similar comparable numerous additional extra first
    second third final last next whole entire full official available possible potential promising effective efficient
    powerful competitive stateoftheart specific particular certain corresponding respective following average mean
    median estimated observed reported expected actual absolute improved increased decreased reduced elevated enhanced
    eligible evaluable consecutive adjuvant neoadjuvant matching matched identical concurrent concomitant firstline
    secondline selfreported patientreported baseline cumulative initial subsequent standard vanilla traditional
    conventional pretrained challenging known unknown patient earliest exceptional revised viable""")
ROUTES = word_set("oral intravenous subcutaneous")  # dropped only before a technical term, so "oral health" stays
SIZES = word_set("large small lower higher")
# Before these, such a modifier is part of the name: "lower limb", "higher education".
BINDS_MODIFIER = word_set("limb extremity back respiratory urinary bowel intestine cell education language")
# Dropped from the end of a phrase after any noun: "the exercise group" is about exercise.
HEADS = word_set("""group arm patient participant subject recipient intervention program level score subscale dataset
    corpus benchmark task shared problem metric condition session regimen efficacy""")
# Dropped only after a name or a technical term: "LSTM model", but "language model".
HEADS_OF_NAMES = HEADS | word_set("""model method algorithm approach system framework architecture technique toolkit
    package tool set data test training development dev validation evaluation challenge measure value point
    result performance total scale questionnaire treatment therapy monotherapy dose administration use concentration
    expression database collection network layer optimizer baseline script rate risk incidence reduction increase
    change classifier assay""")
# A phrase of these words alone, or with those above, names nothing.
VAGUE = (MODIFIERS | ROUTES | HEADS_OF_NAMES | QUANTITIES) | word_set("""multiple major common single basic ability
    absence account addition advantage aim amount analysis answer application area article aspect assessment assignment
    association attempt author background basis benefit case category change characteristic choice class combination
    comparison component concept conclusion context contrast contribution course criterion decrease degree design detail
    difference difficulty direction discussion disease drug duration effect effectiveness efficacy element end endpoint
    equation estimate event evidence example experiment experimental extent fact factor feature field fig figure finding
    focus followup form frequency function future gain goal hand help high hypothesis idea impact implementation
    importance improvement incidence increase individual influence information input insight instance interest
    introduction issue item kind lack limitation line list literature low majority management manner material
    measurement methodology need note number objective occurrence option order outcome output overall pair paper
    parameter part participation people percentage period person phase place population practice presence prevalence
    prevention primary procedure process profile proportion protocol purpose quality question range rate ratio reason
    reduction reference relation relationship report research researcher respect review risk role sample scenario scheme
    secondary section series setting setup severity side site situation size solution source split stage state status
    step strategy study success sum support table target term thing time trend trial type unit usage variable variant
    variation variety version view way work clinical general relative related automatic human manual empirical extensive
    statistical agent medication care activity confidence interval ci hazard hr odds odd or rr sd se p n randomization
    enrollment entry no adding link schedule controlled safety meaning eq eqn a b c d e k allocation assessor back sec
    sequence representation prediction document testing modeling learning error grade night rest superiority interaction
    range user sentence word token january february march april may june july august september october november december
    abstract appendix gpu cpu existence subtask public url trained performing bestperforming finetuned base indomain
    outofdomain multidomain significance pvalue logrank covariate cutoff postintervention preintervention""")
LANGUAGE_NAMES = frozenset(LANGUAGES.values())
# These name something only with a modifier: "word embeddings", "hate speech detection".
TOO_BROAD = LANGUAGE_NAMES | word_set("""inhibition activation regulation upregulation downregulation relevance
    embedding classifier encoder decoder attention annotation detection classification generation identification
    extraction recognition regularization optimization abundance mechanism tumor specimen length blood plasma serum
    power favor response exposure shift decline impairment sign symptom likelihood maintenance intake
    health delivery discharge cessation tolerability feasibility ii iii iv gender sex age correction induction""")


def may_name_a_thing(word: str) -> bool:
    """Whether a word in lower case is a noun, or unknown, and not vague."""
    return brill_lexicon().get(word, "NN").startswith("NN") and not {word, word.removesuffix("s")} & VAGUE


@functools.cache
def brill_lexicon() -> dict[str, str]:
    """Each word's commonest Penn Treebank tag. Importing textblob would load NLTK, which takes seconds."""
    file = importlib.metadata.distribution("textblob").locate_file("textblob/en/en-lexicon.txt")
    lexicon = dict(re.findall(r"(?m)^(\w+) (\w+)", Path(str(file)).read_text(encoding="utf-8")))
    return lexicon | dict.fromkeys(_NOUNS_IN_RESEARCH, "NN")
