"""The evaluation stage."""

from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np
import polars as pl

from ml.domains import levels_of
from ml.evaluation.curves import curves
from ml.evaluation.framingham import framingham
from ml.evaluation.metrics import metrics
from ml.evaluation.predictions import Predictions, widening
from ml.fitted import Key
from ml.people import People
from ml.replicates import Replicates
from ml.roc import Roc

FRAMINGHAM = ("framingham", "plain")
MIN_OF_EACH = 5  # cases and non-cases, for a subgroup to be reported


def named(rows: pl.DataFrame, key: Key, **more: object) -> pl.DataFrame:
    columns = {"model": key[0], "variant": key[1]} | more
    return rows.with_columns(**{name: pl.lit(value) for name, value in columns.items()})


def has_enough(people: People) -> bool:
    return min(people.outcome.sum(), (1 - people.outcome).sum()) >= MIN_OF_EACH


def by_subgroup(
    found: dict[Key, Predictions], people: People, groups: pl.DataFrame, replicates: Replicates
) -> list[pl.DataFrame]:
    frames = []
    for domain in groups:
        for level in levels_of(domain):
            rows = (domain == level).fill_null(False).to_numpy()
            if has_enough(members := people.take(rows)):
                about = {"domain": domain.name, "level": level, **members.head_counts}
                frames += [
                    named(metrics(predictions.take(rows), members, replicates), key, **about)
                    for key, predictions in found.items()
                ]
    return frames


def differences(
    pairs: Iterable[tuple[Key, Key]],
    found: dict[Key, Predictions],
    aucs: dict[Key, np.ndarray],
    people: People,
    replicates: Replicates,
) -> list[pl.DataFrame]:
    """Paired, in AUC."""

    def difference(first: Key, second: Key) -> pl.DataFrame:
        wider = widening(found[first].by_fold - found[second].by_fold)
        rows = pl.DataFrame(replicates.interval(aucs[first] - aucs[second], people, False, wider))
        return named(rows, first, versus_model=second[0], versus_variant=second[1])

    count = people.head_counts["people"]
    return [difference(*pair).with_columns(people=count) for pair in pairs]


def per_person(people: People, predictions: Predictions) -> pl.DataFrame:
    rows = pl.DataFrame({"participant_id": people.ids.tolist(), "score": predictions.score})
    rows = rows.with_columns(probability=predictions.probability)
    return rows.unique("participant_id", keep="first", maintain_order=True)


def against_framingham(
    found: dict[Key, Predictions], everyone: People, replicates: Replicates
) -> dict[str, list[pl.DataFrame]]:
    """It predicts first events, so only its ranking is compared, on the people it can score."""
    risk = framingham(everyone)
    rows = ~np.isnan(risk)
    if not has_enough(people := everyone.take(rows)):
        return {}
    own = Predictions(risk[rows], risk[rows], {})
    scored = {key: predictions.take(rows) for key, predictions in found.items()} | {FRAMINGHAM: own}
    aucs = {key: Roc.of(p.score, people, replicates).auc() for key, p in scored.items()}
    curve, counts = Roc.of(own.score, people, replicates), people.head_counts
    tables = {
        "predictions": per_person(people, own).drop("probability"),
        "metrics": metrics(own, people, replicates, curve)
        .filter(metric="auc")
        .with_columns(**counts),
        "curves": curves(own, people, replicates, curve).filter(curve="roc"),
    }
    pairs = [(key, FRAMINGHAM) for key in found]
    return {name: [named(table, FRAMINGHAM)] for name, table in tables.items()} | {
        "comparisons": differences(pairs, scored, aucs, people, replicates)
    }


def evaluate(
    found: dict[Key, Predictions],
    people: People,
    groups: pl.DataFrame,
    replicates: Replicates,
    in_subgroups: Collection[Key],
    with_framingham: bool,
) -> dict[str, pl.DataFrame]:
    """`found` holds each model's predictions for people whom it has not seen."""
    tables: dict[str, list[pl.DataFrame]] = {"predictions": [], "metrics": [], "curves": []}
    aucs, counts = {}, people.head_counts
    for key, predictions in found.items():
        curve = Roc.of(predictions.score, people, replicates)
        aucs[key] = curve.auc()
        tables["predictions"].append(named(per_person(people, predictions), key))
        measured = metrics(predictions, people, replicates, curve)
        tables["metrics"].append(named(measured, key, **counts))
        tables["curves"].append(named(curves(predictions, people, replicates, curve), key))
    tables["comparisons"] = differences(combinations(found, 2), found, aucs, people, replicates)
    chosen = {key: predictions for key, predictions in found.items() if key in in_subgroups}
    tables["subgroup_metrics"] = by_subgroup(chosen, people, groups, replicates)
    if with_framingham:
        for name, frames in against_framingham(found, people, replicates).items():
            tables[name] += frames
    return {
        name: pl.concat(frames, how="diagonal_relaxed").fill_nan(None)
        for name, frames in tables.items()
        if frames
    }
