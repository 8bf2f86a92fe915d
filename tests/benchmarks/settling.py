"""Simulate nights: how many answers a settling run takes, and how often a verdict is false.

    python -m tests.benchmarks.settling [nights] [cost | faults | skills | questions]

Each of 70 families has a difficulty, and each model has its own strength in each family.
"""

import sys
from statistics import NormalDist

import numpy as np

from avbench_async.analysis.ranking import rank_race
from tests.analysis.questions import Question, QuestionNight
from tests.analysis.worlds import Night, World, chances_for

WEAKER = [0.66, 0.62, 0.55, 0.50, 0.40, 0.30]
SOUND = {
    "Two, 10 points apart": World([0.75, 0.65], 0.02),
    "Two, 5 points apart": World([0.75, 0.70], 0.02),
    "Eight, the top two 3 points apart": World([0.75, 0.72, *WEAKER], 0.02),
    "Two equal ones, margin 3": World([0.70, 0.70]),
    "Two, 3.1 points apart, margin 3": World([0.731, 0.70]),
    "Eight equal ones, margin 3": World([0.70] * 8),
    "Two equal ones, margin 1": World([0.70, 0.70], 0.01),
}
FAULTY = {
    "Equal, and one has errors in place of half its wrong answers": World([0.7, 0.7], hidden=0.5),
    "5 points behind, with errors in place of all its wrong answers": World([0.7, 0.75], hidden=1),
    "Three equal ones, with 2% errors or cut-offs": World([0.7] * 3, errors=0.02),
    "15 points ahead, with 2% errors or cut-offs": World([0.8, 0.65], errors=0.02),
    "Three equal ones, and one skips 14 families": World([0.7] * 3, skipped=14),
    "15 points ahead on 200 fixed cases, 3 behind on the families": World(
        [0.70, 0.73], own=[0.8, 0.65], fixed=200
    ),
    "Equal by weight, with 2,000 fixed cases": World([0.6, 0.7], own=[0.714, 0.7], fixed=2000),
    "A third model, equal to the best, that hides a fifth": World([0.7, 0.7, 0.6], hidden=0.2),
}

QUANTISED = [0.70, 0.70, 0.69, 0.60]
QUESTIONS = {
    "Enough: two equal ones": Question([0.7] * 2),
    "Enough: eight equal ones": Question([0.7] * 8),
    "Enough: one ahead of seven by 3.1 points": Question([0.731] + [0.7] * 7),
    "Smallest of four, which lose 0, 0, 1 and 10 points": Question(
        QUANTISED, prefer="memory", baseline="m0"
    ),
    "Smallest of four, of which three lose 3.1 points": Question(
        [0.731] + [0.7] * 3, prefer="memory", baseline="m0"
    ),
    "Smallest of three, with 2% errors, which lose 0, 0 and 4": Question(
        [0.7, 0.7, 0.66], errors=0.02, prefer="memory", baseline="m0"
    ),
    "Require 95%: one model at 99%": Question([0.99], goal="require", pass_rate=0.95),
    "Require 95%: one model at 90%": Question([0.9], goal="require", pass_rate=0.95),
    "Require 95%: four models at 94.9%": Question([0.949] * 4, goal="require", pass_rate=0.95),
    "Require 95%: 93%, with errors in place of wrong answers": Question(
        [0.93], hidden=1, goal="require", pass_rate=0.95
    ),
}


def fixed_design(chances, world, power):
    """Count the answers that one paired z-test needs for this power, if the gap is known."""
    models, z = len(world.scores), NormalDist().inv_cdf
    variance = (chances[:2] * (1 - chances[:2])).sum(axis=0).mean()
    gap, missed = world.scores[0] - world.scores[1], 1 - power
    if not gap:  # both ends of the interval must lie within the margin
        gap, missed = world.margin, missed / 2
    return models * variance * ((z(1 - 0.05 / (models * (models - 1))) + z(1 - missed)) / gap) ** 2


def simulate(world, count, run):
    """Yield each night with its contest, less the rounds, which take much memory."""
    for seed in range(count):
        night = Night(world, seed)
        contest, night.rounds = run(night), []
        yield night, contest


def cost(count):
    print("| Models | Median answers | Fixed design | Wrong outcome |")
    for name, world in SOUND.items():
        nights = list(simulate(world, count, Night.settle))
        hoped = world.names[: 1 if world.scores[0] > world.scores[1] else None]
        power = min(np.mean([c.contenders() == hoped for _, c in nights]), 1 - 1 / count)
        fixed = np.median([fixed_design(night.chances, world, power) for night, _ in nights])
        answers = np.median([night.answers for night, _ in nights])
        wrong = np.mean([night.is_false(contest) for night, contest in nights])
        print(f"| {name} | {answers:,.0f} | {fixed:,.0f} | {wrong:.1%} |", flush=True)


def faults(count):
    print("| World | False, plain | False, settling | True winner, settling | Median answers |")
    for name, world in FAULTY.items():
        plain, raced = (list(simulate(world, count, run)) for run in (Night.plain, Night.settle))
        false = [np.mean([n.is_false(contest) for n, contest in each]) for each in (plain, raced)]
        true = np.mean([c.ending() == "best" and not n.is_false(c) for n, c in raced])
        answers = np.median([night.answers for night, _ in raced])
        print(
            f"| {name} | {false[0]:.1%} | {false[1]:.1%} | {true:.0%} | {answers:,.0f} |",
            flush=True,
        )


def skills(count):
    """Count the claims about other skills, for models whose families are a sample of many."""
    for scores in ([0.7, 0.7], [0.8, 0.7]):
        claims = 0
        for seed in range(count):
            night, rng = Night(World(scores), seed), np.random.default_rng([seed, 1])
            night.chances = chances_for(rng, scores, 2000)[:, :70]
            contest, ends = night.settle(), [70 * (n + 1) for n in range(len(night.rounds))]
            claims += rank_race(night.scores(), contest, ends).comparisons[0].separated
        print(f"Scores of {scores}: better on other skills too on {claims / count:.1%} of nights")


def questions(count):
    print("| Question | Median answers | A model is recommended | Wrong outcome |")
    for name, world in QUESTIONS.items():
        nights = [QuestionNight(world, seed).choose() for seed in range(count)]
        answers = np.median([night.answers for night in nights])
        chosen = np.mean([bool(night.chosen) for night in nights])
        wrong = np.mean([night.is_wrong for night in nights])
        print(f"| {name} | {answers:,.0f} | {chosen:.0%} | {wrong:.1%} |", flush=True)


if __name__ == "__main__":
    for table in (cost, faults, skills, questions):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            table(int(sys.argv[1]) if sys.argv[1:] else 400)
