"""The rows that a table of concepts can have, with the cues that are the priors of the story `kinds`.

A cue is a pattern in which X is the concept; corpus/concepts/cues.py has the notation. Its weight is the log factor by
which the row is believed to raise the cue's rate. The cues are model-written, from how studies are reported in any
field. They name no data set, treatment or disease.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Kind:
    """One row of the table."""

    name: str
    cues: Mapping[float, str]  # by weight; commas part the cues, and a line may end after a bar
    share: float = 0.02  # of all pairs of a document and a concept
    terms: str = ""  # concepts whatever their parts of speech; commas part them, and "=" the forms of one
    needs_use: bool = True  # a concept that a paper only cites cannot have this row


@dataclass(frozen=True)
class RowSet:
    """The rows of one table."""

    name: str
    kinds: tuple[Kind, ...]
    noise: Mapping[float, str] = field(default_factory=dict)  # cues of concepts that belong in no row
    signs: str = ""  # a regular expression; "auto" chooses these rows if half the documents match it


RESEARCH_ROWS = RowSet(
    "research",
    (
        Kind("problem", {
            4: "X task|problem, task|problem of X, approach|model|method|framework|network|system for|to X @title",
            2.5: """X @title, X be task|problem|process, X aim|seek to, approach|method|framework|model|system for X,
                approach to X, address|tackle|investigate|study X, focus|work|research on X, apply|applied to X,
                X system""",
            1.5: "X:*tion|*ing|*sis|*ment, X @abstract_section, X @conclusion_section",
            -2: "X @plural, X @name",
        }, needs_use=False),
        Kind("method", {
            4: """X:network|model|mechanism|algorithm|encoder|decoder|classifier|regression|learning|search|embedding|
                architecture|optimizer|attention|descent|method|assay|spectroscopy|microscopy|spectrometry|sequencing|
                simulation|analysis|pcr|blot|blotting|cytometry|chromatography|imaging|staining|sampling|machine,
                X algorithm|optimizer|technique|assay|toolkit|software""",
            2: """we use|employ|adopt|apply|propose|introduce|implement|train X, using X,
                X model|method|architecture|approach|framework|layer, base on X, X be use|apply|employ, X @abbreviated,
                X @title, train|optimize with X, call|name X""",
            0.7: "X @method_section, X @proposal|procedure, X @acronym",
            -1: "X @word !@name !@acronym",
        }, share=0.04),
        Kind("data", {
            5: """X dataset|corpus|benchmark|treebank|database|cohort|registry @name, X data|test set @name,
                X:treebank|database|survey|registry|census|cohort|corpus|dataset|biobank @name, X cell line""",
            3: """X dataset|corpus|benchmark|database, evaluate|experiment|test|train|result|performance ... on X @name,
                X data @name, data|sample from X, X:mouse|rat|cell @plural !@word, dataset|corpus|benchmark : X""",
            2: "X @name, on X @name, X consist|contain|comprise @name, X training|development|validation set @name",
            1: "X @data_section, X @data, from X @name",
            -1: "X @word !@name, X @technical",
        }),
        Kind("evaluation", {
            6: "X:accuracy|precision|recall|perplexity|f1|f-score|f-measure|auc|specificity|sensitivity|kappa|rmse",
            4: """X metric, X score @name|acronym, in term of X, metric|measure : X, measure|evaluate by|with|using X,
                X as evaluation|metric, # X point, X:error|correlation|likelihood""",
            2: """report X, X score, # X @name !@plural, X of #, achieve|obtain|reach|yield X, higher|lower|best X,
                X:rate""",
            0.7: "X @evaluation|finding",
            -1: "X @plural",
        }, share=0.01),
    ),
    {3: """X:parameter|size|dimension|vector|matrix|epoch|batch|unit|state|layer|weight|token|word|sentence|length,
        X be set, set X to, X et, X ="""},
)  # fmt: skip

_ARM = "X group|arm, receive|undergo X, assign|randomize|allocate to X, treat with X, X ( n =, X # mg, mg of X"
TRIAL_ROWS = RowSet(
    "trials",
    (
        Kind("population", {
            5: """patient|woman|man|adult|child|people|individual|survivor|participant|subject|adolescent|infant|
                person with X, X patient|survivor, X:woman|man|adult|child|survivor|adolescent|infant|volunteer|
                outpatient|inpatient|student|veteran|smoker|mother|resident|worker|neonate|girl|boy|nurse|athlete""",
            2.5: """diagnose with X, diagnosis of X, treatment|therapy|surgery of|for X, in|for X @title, X who,
                X be randomize|enrol|recruit|assign|include, X:cancer|carcinoma|disease|disorder|syndrome|*itis,
                patient|woman|child|adult undergo X""",
            1: "X @title, X @data",
        }, share=0.05, needs_use=False),
        Kind("intervention", {
            4: """effect|efficacy|effectiveness|safety|impact|trial|study|addition|comparison|evaluation of X @title,
                X versus|vs|compared @title, ^ X @title, X for|in|on|to|improve|reduce|prevent @title,
                with|without X @title !@plural""",
            3: f"""{_ARM}, X versus|vs, X intervention|program|therapy|treatment,
                effect|efficacy|effectiveness|addition of X, X or placebo""",
            2: """X @title, assign|randomize|allocate|receive ... X,
                X:therapy|training|program|intervention|exercise|block|supplementation|*therapy,
                X be effective|safe|superior, X improve|reduce|prevent, X plus, plus X""",
            1: "X @technical, X @conclusion",
        }, share=0.05),
        Kind("comparator", {
            7: "X @comparator_term, X:sham|saline, X:control @word",
            4: """versus|vs X, than X, compared with|to X, than with|in X, assign|randomize|allocate|receive ... or X,
                superior|inferior|noninferior|non-inferior|relative to X, X alone""",
            3: _ARM,
            0.5: "X @technical",
        }, share=0.03, terms="""placebo = placebo-controlled = placebo control = placebos, usual care =
            treatment as usual = care as usual = usual treatment = routine care = usual care control,
            standard care = standard of care,
            waiting list = wait-list = wait-list control = waiting-list control = wait-listed,
            no treatment = no intervention"""),
        Kind("outcomes", {
            4: """outcome|endpoint|point|measure be|include X, outcome|endpoint|point : X, X be primary|secondary,
                X:survival|mortality|recurrence|toxicity|event|life|response|pain|death|stay|remission|relapse""",
            2.5: """improve|reduce|increase|decrease|prevent|lower|higher|less|fewer|better|greater X,
                improvement|reduction|increase|decrease|change|difference in X,
                incidence|rate|risk|severity|duration of X,
                X be higher|lower|similar|greater|reduce|improve|increase|decrease|better|longer|shorter,
                X be assess|measure|evaluate|record, assess|measure X, X score|level|rate, X be #,
                X ( p|hr|hazard|or|rr|#, effect|impact ... on X, X occur|improve|increase|decrease,
                X:scale|inventory|questionnaire|index|rate|score""",
            1: "X @finding, X @evaluation, X ... p <|=, outcome|endpoint ... X",
        }, share=0.15),
        Kind("design", {9: "X @design_term"}, terms="""randomized = randomly assigned = randomly allocated =
            randomization = randomly divided = random assignment, double-blind = double-blinded = double-masked,
            single-blind = single-blinded = assessor-blinded = assessor-blind, open-label, crossover,
            multicenter = multicentric = multi-institutional = multisite, single-center, parallel-group = parallel-arm,
            factorial, cluster-randomized, non-randomized, non-inferiority, phase I = phase 1, phase II = phase 2,
            phase III = phase 3, phase IV = phase 4, pilot, prospective, retrospective, cohort study, case-control,
            cross-sectional, observational, longitudinal study, meta-analysis, systematic review,
            intention-to-treat = intent-to-treat, post hoc, study protocol = trial protocol, case report, case series,
            quasi-experimental"""),
    ),
    {3: "X:analysis|test|regression|model|interval|ratio|age|hospital|center|registration"},
    signs=r"(?s)(?=.*\b(?:patients|participants|women|children|adults|subjects|volunteers)\b)"
    r"(?=.*\b(?:randomi[sz]ed|randomly (?:assign|allocat|divid)|placebo|trial\b|cohort))",
)  # fmt: skip

ROW_SETS = {rows.name: rows for rows in (RESEARCH_ROWS, TRIAL_ROWS)}


def custom_rows(cues: Mapping[str, str | Sequence[str]]) -> RowSet:
    """A user's rows. A cue without an X is a word: of the concept, or beside it."""
    kinds = []
    for number, (name, given) in enumerate(cues.items()):
        listed = given.replace(",", " ").split() if isinstance(given, str) else list(given)
        patterns = [cue for cue in listed if "X" in cue.replace(":", " ").replace("~", " ").split()]
        words = "|".join(word for cue in listed if cue not in patterns for word in cue.split())
        by_weight = {5: ", ".join([*patterns, *([f"X~{words}"] if words else [])]), 1.5: f"X @row{number}"}
        kinds.append(Kind(name, by_weight | ({2: f"{words} X, X {words}"} if words else {}), 0.05, needs_use=False))
    return RowSet("custom", tuple(kinds))
