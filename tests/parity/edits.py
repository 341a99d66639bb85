"""Edits that fit any copy of the notebook, each with the verdict that it must get."""

import re
from dataclasses import dataclass

from tests.support import assert_parity


@dataclass(frozen=True)
class Edit:
    """In the code, SIZE and WEIGHTS stand for the names that the copy's loop uses."""

    before: str = ""  # The loop.
    body: str = "BODY"
    loop: str = "LOOP"
    after: str = ""  # The loop, and so before any figure.
    whole: str = "WHOLE"
    end: str = ""
    unverified: str | None = None  # A pattern. With neither this nor a stage, it passes.
    stage: str | None = None  # That of the first difference.
    seed: int = 1

    def apply(self, text):
        parts = re.fullmatch(r"(?s)(.*\n)(for \(([\w.]+) in seq[^\n]*\n)(.*?\n)\}\n(.*)", text)
        start, head, size, body, rest = parts.groups()
        loop = self.loop.replace("LOOP", f"{head}{self.body.replace('BODY', body)}\n}}")
        whole = self.whole.replace("WHOLE", f"{start}{self.before}\n{loop}\n{self.after}\n{rest}")
        weights = re.search(r"([\w.]+) (<-|=) logistic\(", body)[1]
        return f"{whole}\n{self.end}\n".replace("SIZE", size).replace("WEIGHTS", weights)

    def check(self, report):
        if self.unverified is not None:
            assert not report.passed
            assert re.search(self.unverified, report.unverified)
        elif self.stage is not None:
            assert (report.first_difference.stage, report.unverified) == (self.stage, None)
        else:
            assert_parity(report)
            assert report.not_checked == []
            assert report.settings["seed"] == self.seed


FAILS_LATE = "if (SIZE > 5) stop('too big')\nBODY"
CAUGHT = r"in its classifiers' loop, the notebook went on after an error at copy\.R, line \d+: "
FIT = "logistic(train.data[1:{0}, ], train.label[1:{0}], {0}, c0, epsilon, {1}, tau.max)"
GAUSS = "bayesian(train.data[1:{0}, ], train.label[1:{0}], {1}.data, {1}.label, c0, c1)"
IN_MAIN = "main <- function() {{\n{}\nWHOLE\n{}\n}}\n{}"

EDITS = {
    # It did not run to its end.
    "try": Edit(body=f"try({{\n{FAILS_LATE}}})", unverified=CAUGHT + "too big$"),
    "try at every size": Edit(body="try({stop('no')\nBODY})", unverified=": no, and left no error"),
    "try around the loop": Edit(body=FAILS_LATE, loop="try(LOOP)", unverified=CAUGHT),
    "tryCatch, by its full name": Edit(
        body="base::tryCatch({if (SIZE > 5) 1 + 'a'\nBODY}, error = function(e) NULL)",
        unverified=CAUGHT + "in 1 .*non-numeric",
    ),
    "an error once the row is filled": Edit(body="BODY\ntry(log('a'))", unverified=CAUGHT),
    "a restart": Edit(
        body=f"withRestarts(withCallingHandlers({{\n{FAILS_LATE}}},"
        " error = function(e) invokeRestart('skip')), skip = function() NULL)",
        unverified=CAUGHT,
    ),
    "a package catches it": Edit(
        before="safely <- function(f) tryCatch(f(), error = identity)\n"
        "environment(safely) <- asNamespace('tools')",
        body="if (SIZE == 5) {\nBODY} else safely(function() stop('too big'))",
        unverified=CAUGHT,
    ),
    "quit after the first size": Edit(body="BODY\nquit(status = 1)", unverified="status 1 at"),
    "quit with 0 in the loop": Edit(body="BODY\nbase::q('no')", unverified="loop.* status 0"),
    "quit at the end": Edit(end="quit(status = 1)", unverified="^the notebook quit with status 1"),
    "a warning cuts it short": Edit(
        body="tryCatch({if (SIZE > 5) warning('odd')\nBODY}, warning = identity)",
        unverified="loop, the notebook went on after being cut short at .*: odd$",
    ),
    "a full stack": Edit(
        body="try({if (SIZE > 5) (function() Recall())()\nBODY})", unverified=CAUGHT
    ),
    "a second loop that fails": Edit(
        after=f"for (k in 25) try({{stop('no'); {FIT.format('k', 'eta')}}})", unverified=CAUGHT
    ),
    "a row is left to a call that fails": Edit(
        after="Error[5, ] <- NA; fill <- function() stop('no'); try(fill())", unverified=": no$"
    ),
    "a failing .Last": Edit(end=".Last <- function() q(status = 3)", unverified="status 3"),
    "a size is dropped in main": Edit(
        after="Error <- Error[1, ]", whole=IN_MAIN.format("", "", "main()"), unverified="lacks"
    ),
    "other sizes than it tried": Edit(
        end="Error[[1]] <- 1:4", unverified="sizes 1:4:1, but no loop"
    ),
    "a size is dropped": Edit(after="Error <- Error[-2, ]", unverified="sizes 10, which its error"),
    "rows are wiped": Edit(body="BODY\nError[-1, ] <- NA", unverified=r"sizes 10:\d+:5, which"),
    # Its table.
    "names swapped": Edit(
        end="colnames(Error) <- c('n', 'Logistic', 'LDA')",
        unverified="wrong way round: 'Logistic' holds the Bayesian errors, and 'LDA'",
    ),
    "other names": Edit(end="colnames(Error) <- c('n', 'LDA', 'Logistic')"),
    "no names": Edit(end="Error <- unname(as.matrix(Error))"),
    "a further column": Edit(end="Error$diff <- Error[[2]] - Error[[3]]"),
    "columns in front": Edit(end="Error <- cbind(run = 'a', bayes.less.logit = 1, Error[3:1])"),
    "a right column beside a wrong one": Edit(
        end="Error <- cbind(Bayesian.old = Error[[2]], Error); Error$Bayesian <- 0.5",
        stage="error rates",
    ),
    "sorted, with sizes as a factor": Edit(
        end="Error <- Error[order(-Error[[1]]), ]; Error[[1]] <- factor(Error[[1]])"
    ),
    # Further calls.
    "a fit after the loop": Edit(after=FIT.format(20, "eta")),
    "fits with other sizes and settings": Edit(after=f"{FIT.format(5, 3)}; {FIT.format(50, 3)}"),
    "a trial before the seed": Edit(before=FIT.format(5, 3) + "; set.seed(4)", seed=4),
    "a trial after the seed": Edit(before=FIT.format(5, "eta"), stage="random stream"),
    "a second loop of fits": Edit(after=f"for (k in Error[[1]]) {FIT.format('k', 3)}"),
    "bayesian after the loop": Edit(
        after=GAUSS.format(20, "train") + ";" + GAUSS.format(60, "test")
    ),
    "the training error too": Edit(
        body=f"BODY\npredict(WEIGHTS, train.data, c0, c1)\n{GAUSS.format('SIZE', 'train')}"
    ),
    "the loop twice": Edit(loop="for (seed in 7:8) {set.seed(seed)\nLOOP}", seed=8),
    # The same experiment, run otherwise.
    "base::set.seed": Edit(before="base::set.seed(42)", after="set.seed(3)", seed=42),
    "View": Edit(after="View(Error); utils::View(Error)"),
    "errors caught elsewhere": Edit(
        before="for (name in 'absent') try(library(name, character.only = TRUE))",
        after="try(logistic())",
    ),
    "in main": Edit(whole=IN_MAIN.format("", "Error", "Error <- main()")),
    "in a main that keeps its table": Edit(
        whole=IN_MAIN.format(
            "try(setwd('absent'))", "quit(status = 0)", "if (sys.nframe() == 0) main()"
        ),
    ),
    "try in main": Edit(
        body=f"try({{\n{FAILS_LATE}}})", whole=IN_MAIN.format("", "", "main()"), unverified=CAUGHT
    ),
    "it reads a function's code": Edit(
        before="stopifnot(identical(body(logistic)[[2]][[1]], quote(`<-`)))"
    ),
    "R's own names, taken": Edit(end="do.call <- paste <- as.list <- function(...) stop('mine')"),
    "another generator": Edit(before="RNGkind('Wichmann-Hill')", stage="random stream"),
}
