"""The rows that a table of concepts can have, with the cues that are the priors of the story `kinds`.

A cue is a pattern in which X is the concept; docs/stories/kinds.md has the notation. Its weight is the log factor by
which the row is believed to raise the cue's rate. The cues are model-written, from how studies are reported in any
field. They name no particular data set, drug or disease.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Kind:
    """One row of the table. In its strings, commas part the items, and a line may end after a bar."""

    name: str
    cues: Mapping[float, str]  # by weight
    defining: Mapping[float, str] = field(default_factory=dict)  # more cues; a tenth of its documents must match one
    share: float = 0.02  # of all pairs of a document and a concept
    requires: str = "X !@cited"  # cues, of which a document's mentions must match one, unless there are none
    terms: str = ""  # concepts whatever their parts of speech, with the mark @NAME_term; "=" parts the forms of one


@dataclass(frozen=True)
class RowSet:
    """The rows of one table. In its arrays, kind 0 is "none" and the rows follow."""

    name: str
    kinds: tuple[Kind, ...]
    noise: Mapping[float, str] = field(default_factory=dict)  # cues of concepts that belong in no row
    signs: tuple[str, ...] = ()  # regular expressions; "auto" chooses these rows if half the documents match them all

    @cached_property
    def cues(self) -> list[str]:
        """The distinct cues."""
        required = (_items(kind.requires) for kind in self.kinds)
        return [*dict.fromkeys(cue for own in (*self._beliefs, *required) for cue in own)]

    @cached_property
    def weights(self) -> np.ndarray:
        """Kinds x cues."""
        return np.array([[own.get(cue, 0) for cue in self.cues] for own in self._beliefs], np.float32)

    @cached_property
    def requirements(self) -> np.ndarray:
        """2 x kinds x cues: 1 for the cues that a kind `requires`, then for its `defining` ones."""
        wanted = [([], []), *((_items(kind.requires), _weighed(kind.defining)) for kind in self.kinds)]
        return np.array([[[cue in own[part] for cue in self.cues] for own in wanted] for part in (0, 1)], np.float32)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each kind's prior probability. None has at least half."""
        shares = np.array([kind.share for kind in self.kinds])
        shares = np.append(max(1 - shares.sum(), shares.sum()), shares)
        return (shares / shares.sum()).astype(np.float32)

    @property
    def terms(self) -> dict[str, list[str]]:
        """Each term's name and its other forms."""
        return {name: forms for kind in self.kinds for name, *forms in _terms(kind)}

    @property
    def term_marks(self) -> dict[str, list[str]]:
        """The names of the terms that have each mark."""
        return {f"{kind.name}_term": [name for name, *_ in _terms(kind)] for kind in self.kinds}

    @cached_property
    def _beliefs(self) -> list[dict[str, float]]:
        return [_weighed(self.noise), *(_weighed(kind.cues) | _weighed(kind.defining) for kind in self.kinds)]


def _weighed(cues: Mapping[float, str]) -> dict[str, float]:
    return {cue: weight for weight, own in cues.items() for cue in _items(own)}


def _items(text: str) -> list[str]:
    return [" ".join(item.split()) for item in re.sub(r"\|\s+", "|", text).split(",") if item.strip()]


def _terms(kind: Kind) -> list[list[str]]:
    return [term.split(" = ") for term in _items(kind.terms)]


_RISE_OR_FALL = "increase|decrease|reduce|decline|inhibit|suppress|attenuate|elevate|raise|lower"
RESEARCH_ROWS = RowSet(
    "research",
    (
        Kind("problem", {
            3: """X:*tion|*ing|*sis|*ment|*ence|*ance, X be task|problem|process, X @title !@once !@name,
                effect|impact|role|influence|evolution|origin of X @opening @echo""",
            2: """X 'task|'problem, task|problem of X, X @opening, for|to|in X @title, approach to X, X aim|seek to,
                investigate|examine|study|address|tackle X @opening, X @echo !@name, ^ X @title !@name""",
            1: """effect|impact|influence ... on X, approach|method|framework|model|system for X,
                focus|work|research on X, apply to X, X system, for X, X @abbreviated""",
            -1.5: "X @word !@title, X @plural !@title, X @once, X @name, we use|employ|adopt X, 'using|via|through X",
            -4: """X:information|*processing|intelligence|learning|tuning, task|problem|area|topic|challenge in X,
                X 'tasks|application|community|research !@echo, X:*ing @title @word, such as|like X !@echo,
                'including X @opening !@echo, 'applications|'tasks ... X @opening !@echo""",
        }, share=0.01, requires="X @title|opening"),
        Kind("method", {
            2: "X @name|acronym|abbreviated",
            1: "X @title, X @opening",
            0.5: "X @method_section, X @technical, with X",
            -1: "X @once !@opening",
            -3: "X @word, X 'task|'tasks|'applications|community, X:*processing|intelligence|art",
        }, defining={
            7: "X @method_term",
            3: """X:network|'model|'models|algorithm|encoder|decoder|classifier|regression|learning|search|embedding|
                architecture|optimizer|attention|descent|method|machine|normalization|regularization|optimization|
                clustering|assay|*scopy|*metry|*graphy|*histochemistry|sequencing|simulation|pcr|blot|imaging|staining|
                sampling|interview|*barcoding|trap, X:analysis show|reveal|indicate|confirm,
                measure|determine|detect|analyze|assess|examine|estimate|collect|code|quantify by|using X,
                sample|survey|track|monitor ... with|using X @opening""",
            2: """X algorithm|optimizer|technique|assay|toolkit|software|classifier|encoder|decoder|embedding,
                train|optimize with|using X, X be use|apply|employ to, we fit|estimate X""",
            1: """we use|employ|adopt|apply|implement|conduct|perform X, we propose|introduce|present|develop X,
                'using X, X model|method|architecture|approach|framework|layer|network, X:mechanism|analysis, base on X,
                X be use|apply|employ""",
        }, share=0.04, terms="""Western blot = Western blotting = immunoblotting, ANOVA = analysis of variance,
            difference-in-differences, regression discontinuity, instrumental variables, fixed effects, event study,
            structural equation modeling = structural equation model, factor analysis, cluster analysis,
            survival analysis, thematic analysis, content analysis, discourse analysis, phylogenetic analysis,
            naive Bayes, meta-analysis, systematic review, field experiment, laboratory experiment, natural experiment,
            focus groups, participant observation, grounded theory, online survey, remote sensing"""),
        Kind("data", {
            1: """X @data_section, X @data, from X @name, X @name, X @numbered, for|in X @name,
                dataset|corpus|benchmark ... X @name, X ... dataset|corpus|benchmark @name""",
            2: "on X @name",
            -1.5: "X @word, X model|method|algorithm|system|layer|encoder|decoder|embedding|parser|score",
            -3: "X:*tion|*ing|*sis !@name",
        }, defining={
            6: """X:treebank|database|survey|registry|census|cohort|corpus|dataset|benchmark|biobank|panel @name,
                X:'cells|line @named, X:mouse|rat|xenograft|zebrafish|biopsy|specimen|household|respondent|student|
                transect|plot|fossil|'records @plural, X:imagery""",
            4.5: """data|sample|record from X, survey|sample|interview|cohort of|with X @plural,
                X be collect|sample|survey|recruit|interview, we 'sampled|'surveyed|'recruited|'interviewed X""",
            3: """X dataset|corpus|benchmark|treebank|database|cohort|registry,
                X test|training|development|validation|dev|data set|data|split @name""",
            2: "X shared task|challenge, X consist|contain|comprise @name, X data @name",
            1: """evaluate|experiment|test|train on X @name|numbered, article|text|document from X @name,
                dataset|corpus|benchmark :|( X""",
        }),
        Kind("evaluation", {
            1: """X of #, achieve|obtain|reach|yield X, achieve|obtain|reach|yield|improve ... X @name|abbreviated,
                metric ... X, X ... metric, X @evaluation|finding, X @name|abbreviated""",
            -1.5: "X @plural, X @once !@opening, X that",
        }, defining={
            6: "X @evaluation_term !@modifier, X score|metric|measure @evaluation_term",
            4.5: """X score|metric @name|acronym|abbreviated, X be measure|quantify|assess|record,
                we ... 'measured|'measure|quantify|'recorded X""",
            3: f"""evaluate by|with|using X, # X point, {_RISE_OR_FALL} X @finding,
                X be {_RISE_OR_FALL}|higher @finding,
                X:error|score|survival|richness|abundance|biomass|coefficient|diversity|mortality|satisfaction""",
            2: """X metric, in term of X, metric|measure :|be X, X as evaluation|metric, we report X,
                # X on @name|abbreviated|technical, X 'declined|'increased|'decreased|'differed @finding,
                higher|lower|greater X @finding, effect|impact ... on X, associate|correlate with X @finding""",
        }, share=0.01, requires="X !@cited !@introduction_section !@method_section, X @evaluation|finding !@cited",
        terms="""accuracy, precision, recall, F1 = F-score = F-measure = F1-score = F1-measure = F 1, perplexity,
            macro-F1 = F1-macro = macro F-score = macro F1-score = macro-averaged F1,
            micro-F1 = F1-micro = micro F-score = micro F1-score = micro-averaged F1,
            average precision = mean average precision, AUC = area under the curve = area under the ROC curve,
            RMSE = root mean square error = root mean squared error"""),
    ),
    noise={2: """X:observation|control|parameter|size|dimension|vector|matrix|epoch|batch|unit|state|layer|weight|
        length|probability|distribution|node|label|tag|rate|loss|deviation|art, X @combination, X be set, set X to, X =,
        X~molecular|underlying|possible|potential|further|detailed"""},
)  # fmt: skip

_DISORDERS = "disease|disorder|syndrome|failure|injury|infection|cancer|*itis|*oma|*pathy"
_PEOPLE = "patient|woman|man|adult|child|people|individual|survivor|participant|subject|adolescent|infant|person"
_ARM = {  # what is true of both arms of a trial
    2.6: "assign|randomize|allocate ... to|receive X",
    1.5: "X group|arm, treat with X, X # mg|g|gy, mg of X, X intervention|program|therapy|treatment",
    1: """receive|undergo X, X ( n =, assign|randomize|allocate ... X,
        X:therapy|*therapy|training|program|intervention|block|supplementation""",
    0.5: "X @technical, X @title",
    -0.7: "X @once, X @plural",
    -3: f"""X:{_DISORDERS}, X:'effects|outcome|change|function|marker|biomarker|influence|recurrence|expression,
        during|undergoing|receiving X @title, X group @name @named""",
}
TRIAL_ROWS = RowSet(
    "trials",
    (
        Kind("population", {
            4: f"""{_PEOPLE} with X, X:woman|man|adult|child|survivor|adolescent|infant|volunteer|outpatient|inpatient|
                student|veteran|smoker|mother|resident|worker|neonate|girl|boy|nurse|athlete""",
            3: """X patient|survivor, treatment of X @title, diagnose with X,
                after|during|following|undergoing X @title""",
            2: f"X be randomize|enrol|recruit|assign|include, X:{_DISORDERS}, patient|woman|child|adult undergo X",
            1: "X @echo, X @data, treatment|therapy|surgery of|for X, in|for X @title, X who",
            -3: "X @once @conclusion|finding",
        }, share=0.05, requires=""),
        Kind("intervention", {
            **_ARM,
            2.5: "X @echo",
            3: """comparing|evaluating X @title, effect|efficacy|effectiveness|safety|impact|trial|study|addition|
                comparison|evaluation|role|use of X @title""",
            2: """X ... versus|vs|compared @title, ^|:|[ X @title, X for|in|on|to|improve|reduce|prevent @title,
                with or|and without X, X or placebo, assign|randomize|allocate ... X or|versus|vs, X @combination""",
            1.1: """X versus|vs, X @conclusion, plus|adding X @title, of X @title,
                effect|efficacy|effectiveness|addition|safety of X, X be effective|safe|superior,
                X improve|reduce|prevent""",
            -2: """after|during|following|undergoing|receiving X @title, during|undergoing|completed X,
                on|in|for X @title, at|by X, prevent|reduce|improve|prevention|treatment X,
                prevention|treatment|risk of X, X of @title""",
        }, share=0.055),
        Kind("comparator", {
            **_ARM,
            7: "X @comparator_term",
            3: "X:control group|arm|condition, X:'controls, versus|vs X",
            4: """versus|vs X @title, compared with|to X @title, comparing|comparison ... with|to|and X @title,
                X:sham|saline|care|observation, X:control @word, assign|randomize|allocate|compare|versus ... X~no""",
            2.5: """X~standard|conventional|routine|usual, than X, assign|randomize|allocate|receive ... or X,
                superior|inferior|noninferior|non-inferior|relative to X, X alone|only, compare ... with X, X ( control,
                without X @title, or X @title, X with or|and without""",
            1.6: """compared with|to X, than with|in|for X, X @combination,
                between ... and X group|arm, comparing|comparison|comparative ... and X, % with|for|in X,
                X plus placebo""",
            0.6: "X @echo",
            -2: "X ... versus|vs @title",
        }, share=0.03, terms="""placebo = placebo-controlled = placebo control,
            usual care = usual care control = care as usual, treatment as usual, standard care = standard of care,
            standard treatment, wait-list = waiting list = wait-list control = waiting-list control = wait-listed,
            no treatment, no intervention"""),
        Kind("outcomes", {
            4: "outcome|endpoint|point|measure be|include|: X, X be primary|secondary",
            3.5: "X @finding",
            2.5: """X:survival|mortality|recurrence|toxicity|event|life|response|pain|death|stay|remission|
                relapse, X did not,
                X be higher|lower|similar|greater|reduce|improve|increase|decrease|better|longer|shorter""",
            1.5: """improve|reduce|increase|decrease|prevent|lower|higher|less|fewer|better|greater X, X~improved|
                reduced|increased|decreased|lower|higher|fewer|better|greater|longer|shorter|median|mean,
                improvement|reduction|increase|decrease|change|difference in X,
                incidence|rate|risk|severity|duration|prevention of X, X be assess|measure|evaluate|record, X be #,
                X ( p|hr|hazard|or|rr|#, effect|impact ... on X, X occur|improve|increase|decrease,
                X:scale|inventory|questionnaire|index|rate|score|time, outcome|endpoint ... X""",
            0.7: "X @evaluation, assess|measure X, X score|level|rate, X ... %",
            -1.5: """X group|arm, receive|undergo X, X @word @once, X~no, at|among|than X, compared with|to X,
                X 'had|'reported|'experienced|'showed, in|for X than, X @combination,
                assign|randomize|allocate ... X""",
            -4: f"X:{_PEOPLE}|female|male|user|control|subgroup|cohort|*cisers|*smokers|*responders|*therapy",
        }, share=0.23, terms="""adverse events = adverse effects = side effects, serious adverse events,
            quality of life, length of stay = hospital stay = length of hospital stay = hospital length of stay"""),
        Kind("design", {12: "X @design_term", -12: "not|non|without X @design_term"},
            terms="""randomized = randomly assigned = randomly allocated = randomization = randomly divided =
                randomly assign = randomly allocate = randomize = random assignment = random allocation = random order,
                double-blind = double-blinded = double-masked,
                single-blind = single-blinded = assessor-blinded = assessor-blind, open-label, crossover,
                multicenter = multicentric = multi-institutional = multisite, single-center,
                parallel-group = parallel-arm, factorial, cluster-randomized, non-randomized, non-inferiority,
                phase I = phase 1, phase II = phase 2, phase III = phase 3, phase IV = phase 4, pilot, prospective,
                retrospective, cohort study, case-control, cross-sectional, observational, longitudinal study,
                meta-analysis, systematic review, intention-to-treat = intent-to-treat, post hoc,
                study protocol = trial protocol, case report, case series, quasi-experimental"""),
    ),
    noise={4: """X:analysis|test|regression|model|interval|ratio|range|deviation|difference|variance|age|hospital|
        center|registration|group|arm|period|phase|parameter|data|board|committee|consent|rat|mouse|study|trial|'effect|
        strategy"""},
    signs=(
        r"\b(?:patients|participants|women|men|children|infants|adults|subjects|volunteers)\b",
        r"\b(?:randomi[sz]ed|randomly (?:assign|allocat|divid)|placebo|trial\b|cohort|double-blind)",
    ),
)  # fmt: skip

ROW_SETS = {rows.name: rows for rows in (RESEARCH_ROWS, TRIAL_ROWS)}


def is_pattern(cue: str) -> bool:
    """Whether a user's cue has an X for the concept."""
    return bool(re.search(r"(?:^| )X(?:[ :~]|$)", cue))


def custom_rows(cues: Mapping[str, str | Sequence[str]]) -> RowSet:
    """A user's rows. A cue is a pattern, or words that stand in the concept or beside it."""
    kinds = []
    for number, (name, given) in enumerate(cues.items()):
        listed = _items(given) if isinstance(given, str) else list(given)
        patterns = [cue for cue in listed if is_pattern(cue)]
        words = "|".join(word for cue in listed if not is_pattern(cue) for word in re.findall(r"[\w'-]+", cue))
        words = "|".join(word.rpartition("-")[2] for word in words.split("|"))  # cues know a compound by its last part
        inside, beside = ([f"X~{words}"], f"{words} X, {words} of|:|be|include X") if words else ([], "")
        weights = {6: ", ".join([*patterns, *inside]), 3.5: beside, 1.5: f"X @row{number}"}
        kinds.append(Kind(name, weights, share=0.05, requires=""))
    return RowSet("custom", tuple(kinds))
