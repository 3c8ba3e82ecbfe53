from limner import Config, Pipeline, Reading, Sample, Term, read_run
from support.judge import borrowing

FISH = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><path d="M70 50L92 32V68Z" fill="#2f7d38"/>
<path d="M12 50C26 24 58 28 75 50C58 72 26 76 12 50Z" fill="#4caf50"/><circle cx="25" cy="46" r="3"/></svg>"""


class ReplyLength(Term):
    async def measure(self, attempt):
        return Reading(len(attempt.sample.completion) / 1000)


def fish(before="", caption="a green fish"):
    return Sample(completion=f"{before}\n```svg\n{FISH}\n```", label={"task": "draw", "caption": caption})


def spy(monkeypatch, owner, name):
    real, calls = getattr(owner, name), []
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def test_a_repeated_drawing_is_rendered_and_embedded_once_and_logged_each_time(pipeline, monkeypatch, tmp_path):
    config = Config(tasks={"draw": {"terms": {"length": {"use": f"{__file__}:ReplyLength"}}}})
    samples = [fish(), fish("Here it is."), fish(), fish(caption="a red fish")]
    with Pipeline(config, tmp_path, renderer=pipeline.tools.renderer, embedder=pipeline.tools.embedder) as scorer:
        (alone,) = scorer.score_sync(samples[:1])
        renders = spy(monkeypatch, pipeline.tools.renderer, "render")
        embeddings = spy(monkeypatch, pipeline.tools.embedder, "features")
        *same, red = scorer.score_sync(samples)
    assert (len(renders), len(embeddings)) == (2, 2)
    assert {score.reward for score in same} == {alone.reward} and red.reward < alone.reward
    assert same[1].terms["length"] > same[0].terms["length"]
    assert [record.picture is not None for record in read_run(tmp_path)] == [True] * 5


def test_after_a_failure_of_ours_a_repeated_drawing_gets_its_own_try(pipeline, monkeypatch):
    real, failures = pipeline.tools.renderer.render, [ConnectionError("the browser died")]

    async def render(*arguments):
        picture = await real(*arguments)
        if failures:
            raise failures.pop()
        return picture

    monkeypatch.setattr(pipeline.tools.renderer, "render", render)
    with borrowing(pipeline, Config()) as scorer:
        assert sorted(score.status for score in scorer.score_sync([fish(), fish()])) == ["ok", "unscored"]
