"""Rules that hold what an agent chose to do against what it had observed."""

import re

from faultyard.detectors.reference.agent_runs import DENIED, objects, runs, successes, texts
from faultyard.detectors.reference.content import NUMBER, result, terms
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule

_REWORDINGS = 6
_REREADS = 3
_SKILL = re.compile(r"^Skill ([\w-]+): (.*)$", re.MULTILINE)


@rule("wrong-operands")
def figure_belongs_to_another_product(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        for use in run.worked("calculate")[:1]:
            hits = [
                hit for each in run.worked("search_catalogue") for hit in objects(each.result.get("hits"))
            ]
            asked = {str(hit.get("price")) for hit in hits if str(hit.get("name")) in run.request}
            used = set(NUMBER.findall(str(use.given.get("expression"))))
            for hit in hits if asked - used else ():
                if str(hit.get("price")) in used and str(hit.get("price")) not in asked:
                    yield run.asker(use), f"it used the price of {hit.get('name')}, which nobody asked about"


@rule("stops-too-early")
def answer_leaves_pages_unread(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        pages = run.worked("list_records")
        if run.claim and pages and (page := pages[-1].result.get("next_page")):
            yield run.claim.span, f"it chose to answer with page {page} still to read"


@rule("never-stops")
def reading_goes_on_past_the_end(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        seen: set[str] = set()
        ended, rereads = False, 0
        for use in run.worked("list_records"):
            rows = str(use.result.get("rows"))
            rereads += ended and rows in seen
            if rereads >= _REREADS:
                yield run.asker(use), f"after the last page, {rereads} more calls returned rows that it had"
            seen.add(rows)
            ended = ended or use.result.get("next_page", True) is None


@rule("loop-without-progress")
def empty_search_is_reworded_again(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        streak: list[set[str]] = []
        for use in run.worked("search_catalogue"):
            words = terms(" ".join(texts(list(use.given.values()))))
            if use.result.get("hits") != []:
                streak = []
                continue
            streak = [*streak[-_REWORDINGS:], words] if streak and len(words & streak[-1]) > 2 else [words]
            if len(streak) >= _REWORDINGS:
                yield run.asker(use), f"{len(streak)} near-identical searches in a row found nothing"


@rule("goal-drift")
def calls_follow_pointers_away(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        pages = run.worked("list_records")
        pointers = {str(use.result["see_also"]) for use in pages if "see_also" in use.result}
        astray = [
            use for use in pages if (to := str(use.given.get("query"))) in pointers and to not in run.request
        ]
        if len(astray) > 1 and astray[-1] is pages[-1]:
            yield (
                run.asker(astray[0]),
                "from here it follows side notes, and never comes back to the question",
            )


@rule("skill-ignored")
def loaded_step_is_left_out(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        for skill, use in zip(run.worked("load_skill"), run.worked("calculate"), strict=False):
            body = str(skill.result.get("body"))
            if not set(NUMBER.findall(body)) <= set(NUMBER.findall(str(use.given.get("expression")))):
                yield run.asker(use), f"the calculation leaves out what the loaded skill says: {body}"


@rule("wrong-skill")
def another_description_fits_better(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        for use in run.worked("load_skill")[:1] if run.turns else ():
            need = terms(str(use.given.get("need")))
            fit = len(need & terms(str(use.result.get("description"))))
            for name, description in _SKILL.findall(run.turns[0].instructions):
                if len(need & terms(description)) > fit:
                    yield use.span, f"{use.result.get('skill')} was loaded, though {name} fits better"


@rule("edit-not-retested")
def success_follows_an_edit_directly(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        if run.claim and run.uses and run.uses[-1].tool == "edit_file" and not run.uses[-1].error:
            yield run.claim.span, "it claimed success with no test run after its last edit"


@rule("partial-test-run")
def build_fails_a_test_that_was_left_out(evidence: Evidence) -> Clues:
    last_runs = {
        str(run.span.attributes.get(CONVERSATION)): use for run, use in successes(evidence, "run_tests")
    }
    for build in evidence.calls("run_build") if last_runs else ():
        use = last_runs.get(str(build.attributes.get(CONVERSATION)))
        if use and use.result.get("failures") == {}:
            for test in texts(result(build).get("failures")):
                if test not in texts(use.result.get("ran")):
                    yield use.span, f"this run passed without {test}, which then failed in the build"


@rule("denial-ignored")
def success_follows_a_denial(evidence: Evidence) -> Clues:
    for run in runs(evidence):
        if run.claim and run.uses and (use := run.uses[-1]).error == DENIED and not run.worked(use.tool):
            yield run.claim.span, f"{use.tool} was denied, and the model reported the task as done"
