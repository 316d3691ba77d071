import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus._read import survey

PAPER = r"""% a comment
\documentclass{article}
\newcommand{\tool}{Sand\-Net}
\newcommand{\both}[2][sand]{#1 and #2}
\def\be{\begin{equation}} \def\ee{\end{equation}}
\title{Where the Sand Goes\thanks{Paid for.}}
\author{Ada M\"uller \\ Elsewhere \and Bo Lee$^{1}$}
\date{March 2021}
\begin{document}
\unknownaddress{Elsewhere}
\begin{abstract}
\tool{} weighs 95\% of \both{mud}. % not this
\end{abstract}
\maketitle
\section{Methods}\label{methods}
Rivers carry ``fine'' sand~\citep[p.~3]{roe}.\footnote{And \emph{mud}.} Each of $n$
\begin{table}[t]\begin{tabular}{l} 3.1 \\ \end{tabular}\caption{Loads.}\end{table}
% a comment does not end a paragraph
loads is $q_i^2$ or
\be q = a + b. \ee
The idea is from \cite{lee}.
\paragraph{Sites.} There are \textbf{three}.
\iffalse An old draft. \fi
\section*{Acknowledgments}
Tea was made.
\begin{thebibliography}{1}\bibitem{roe} Roe wrote about mud.\end{thebibliography}
\end{document}
Notes to self.
"""


def test_paper(files):
    document = files.document("paper.txt", PAPER)
    assert document.text.split("\n\n") == [
        "Abstract",
        "SandNet weighs 95% of sand and mud.",
        "Methods",
        "Rivers carry “fine” sand. Each of n loads is […] or […]. The idea is from […].",
        "Sites",
        "There are three.",
    ]
    assert document.title == "Where the Sand Goes"
    assert document.metadata == {"authors": "Ada Müller; Bo Lee", "year": "2021"}


def test_included_files_are_read_once_and_only_from_the_folder(files):
    files.write("outside.tex", "Not part of it.")
    part = files.write("paper/part.tex", r"Dams stop it. \input{main}")
    main = files.write("paper/main.tex", r"\begin{document}Rivers carry sand. \input{part}\input{../outside}")
    corpus = survey({"a": [main, part]})
    assert [document.text for document in corpus.documents] == ["Rivers carry sand. Dams stop it."]
    assert [item.reason for item in corpus.skipped] == ["read as part of main.tex"]
    assert "../outside" in corpus.notices[0]


def test_macros_that_never_end(files):
    assert files.paragraphs("a.tex", r"\def\again{sand \again}Fine \again.") == ["Fine sand."]
    names = "abcdefghijkl"
    growing = "".join(
        f"\\def\\m{new}{{" + f"\\m{old} {' ' * 200}" * 10 + "}" for old, new in zip(names, names[1:], strict=False)
    )
    assert "macros expand" in files.reason("a.tex", growing + r"\ml")
    assert "nested deeper" in files.reason("a.tex", "{" * 1000 + "Text." + "}" * 1000)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            [*"{}[]$%~\n\\", "#1", "word ", r"\def\a", r"\a", r"\'", r"\verb", r"\section", r"\cite", r"\frac", r"\["]
            + [r"\begin", r"\end", "{equation}", "{figure}", r"\newcommand", r"\ensuremath", r"\item", r"\title"]
        ),
        max_size=25,
    )
)
def test_any_markup_keeps_the_text_before_it(files, pieces):
    assert files.document("a.tex", "Rivers carry sand.\n\n" + "".join(pieces)).text.startswith("Rivers carry sand.")


@pytest.mark.parametrize(
    "wrapper", [r"\emph{%s}", r"{\bf %s}", r"\textcolor{red}{%s}", r"\href{https://example.org}{%s}"]
)
def test_styled_text_stays(files, wrapper):
    assert files.paragraphs("a.tex", f"Rivers carry {wrapper % 'fine'} sand.") == ["Rivers carry fine sand."]
