import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from gistrank.evaluation import measures
from gistrank.evaluation.experiment import paired
from gistrank.evaluation.measures import Judgments

ids = st.sampled_from("abcdefghijklmn")
runs = st.lists(ids, min_size=1, unique=True)


def oracle(measure, qrels, run):
    scored = {"1": {id: float(-rank) for rank, id in enumerate(run)}}
    return next(
        iter(ir_measures.calc_aggregate([ir_measures.parse_measure(measure)], qrels, scored).values())
    )


@given(runs, st.dictionaries(ids, st.integers(1, 4), min_size=1))
def test_ndcg_map_and_recall_agree_with_trec_eval(run, grades):
    for name, ours in [("nDCG", measures.ndcg), ("AP", measures.average_precision), ("R", measures.recall)]:
        assert ours(run, Judgments(grades), 5) == pytest.approx(oracle(f"{name}@5", {"1": grades}, run))


@given(runs, st.dictionaries(ids, st.frozensets(st.sampled_from("1234"), min_size=1), min_size=1))
def test_alpha_ndcg_and_subtopic_recall_agree_with_ndeval(run, subtopics):
    qrels = [ir_measures.Qrel("1", id, 1, subtopic) for id, found in subtopics.items() for subtopic in found]
    for name, ours in [("alpha_nDCG", measures.alpha_ndcg), ("StRecall", measures.subtopic_recall)]:
        assert ours(run, Judgments({}, subtopics), 10) == pytest.approx(oracle(f"{name}@10", qrels, run))


def test_a_query_with_nothing_relevant_scores_zero():
    assert measures.ndcg(["a"], Judgments(), 10) == measures.alpha_ndcg(["a"], Judgments(), 10) == 0


def test_the_paired_test_agrees_with_scipy():
    ours, baseline = [0.5, 0.9, 0.3, 0.7, 0.2], [0.4, 0.5, 0.35, 0.7, 0.1]
    versus = paired(ours, baseline)
    assert (versus.won, versus.lost, versus.p) == (3, 1, pytest.approx(ttest_rel(ours, baseline).pvalue))
    assert paired(ours, ours).p == 1
    assert paired([1], [0]).p is None
