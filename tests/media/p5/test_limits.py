import asyncio
import signal
import subprocess
import sys

import psutil
import pytest

from limner import Picture, Rejected, SetupError
from limner.browser import worker
from limner.core.scorer import submit, wait
from limner.media.p5 import assets
from limner.media.p5.medium import BY_LIBRARIES
from mutants import mutant
from support.render import RED, Studio, centre, running, same, small

P5 = BY_LIBRARIES["v1"]

# Never ends, and takes no loop turn of its own.
STUCK = small("/(a+)+$/.test('a'.repeat(99) + '!');")


def test_sketches_over_budget_are_rejected_while_their_neighbours_finish(engine):
    hogs = {
        "while (true) {}": "loop turns",
        "for (;;) try { while (true) {} } catch {}": "loop turns",
        "const spin = () => Promise.resolve().then(spin); return spin();": "memory",
        "/(a+)+$/.test('a'.repeat(99) + '!');": "processor time",
        "const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1));": "memory",
        "const all = []; for (;;) all.push(new Array(1e6).fill(0.5));": "memory",
        "createCanvas(100000, 100000, WEBGL);": "canvas side",
        "try { createGraphics(9, 9000); } catch {}": "canvas side",
        "brush.fill(0, 9); brush.noStroke(); for (;;) brush.polygon([[0, 0], [1, 0]]);": "",
        "for (let i = 0; i < 40; i++) createGraphics(9, 9, WEBGL);": "WEBGL canvases",
        "//" + "x" * 200_000: "characters",
    }
    with Studio(engine=engine, cpu_seconds=4, webgl_cpu_seconds=4, memory_mb=256) as studio:
        results = studio.draw_all([small(body) for hog in hogs for body in (hog, RED)])
    for reason, hog, neighbour in zip(hogs.values(), results[::2], results[1::2], strict=True):
        assert isinstance(hog, Rejected) and "over budget" in str(hog) and reason in str(hog), (reason, hog)
        assert hog.cause == "over budget"
        assert centre(neighbour) == (255, 0, 0)


def test_waiting_for_ever_and_endless_recursion_end_the_sketch(studio):
    codes = [
        small(f"{RED} return new Promise((go) => setTimeout(go, 9));"),
        small(f"{RED} (function f() {{ f(); }})();"),
    ]
    waiting, recursing = studio.draw_all(codes)
    assert "never happens" in waiting.error and "call stack" in recursing.error
    assert centre(waiting) == centre(recursing) == (255, 0, 0)


def processes_of(studio):
    return [each for pid in studio.pids() for each in (psutil.Process(pid), *psutil.Process(pid).children(True))]


def test_time_without_the_processor_is_not_charged(engine):
    with Studio(engine=engine, workers=1, cpu_seconds=1.5, webgl_cpu_seconds=1.5) as studio:
        studio.draw(small(RED))
        processes = processes_of(studio)
        for process in processes:
            process.suspend()
        drawing = [submit(studio.renderer.render(P5, small(RED))) for _ in range(2)]
        wait(asyncio.sleep(2))
        for process in processes:
            process.resume()
        assert [centre(each.result()) for each in drawing] == [(255, 0, 0)] * 2


@pytest.mark.parametrize("victim", ["browser", "renderer", "stalled"])
def test_a_dead_browser_is_replaced_and_its_sample_retried(engine, victim, monkeypatch):
    code = small("brush.fill('red', 99); brush.circle(0, 0, random(20, 30));")
    with Studio(engine=engine, workers=1) as studio:
        expected = studio.draw(code)
        processes = processes_of(studio)
        renderers = [process for process in processes if "--type=renderer" in " ".join(process.cmdline())]
        for process in renderers:
            process.suspend()  # so that the sample is surely in flight
        batch = [submit(studio.renderer.render(P5, code)) for _ in range(3)]
        wait(asyncio.sleep(0.2))
        if victim == "stalled":
            monkeypatch.setattr(worker, "STALLED_POLLS", 30)
        for process in {"browser": processes[:1], "renderer": renderers, "stalled": []}[victim]:
            process.kill()
        assert all(same(each.result(), expected) for each in batch)
        assert not running(processes)


def test_mutants_are_drawn_or_rejected(fast):
    for seed in range(6):
        task, code = mutant(seed)
        (result,) = fast.draw_all([code], "v2" if task == "watercolour" else "v1")
        assert isinstance(result, Picture | Rejected), (seed, result)


def test_a_lost_webgl_context_is_not_taken_for_a_blank_picture(monkeypatch):
    real = assets.library_assets("v1", False)
    lose = "window.lose = Function.prototype.call.bind(WebGL2RenderingContext.prototype.getExtension);"
    monkeypatch.setattr(assets, "library_assets", lambda *_: real | {"runtime": lose + real["runtime"]})
    with Studio(engine="webgl", workers=1) as studio, pytest.raises(Rejected, match="context was lost in 3 healthy"):
        studio.draw(small(RED + "lose(drawingContext, 'WEBGL_lose_context').loseContext();"))


def test_no_webgl_is_a_setup_error(monkeypatch):
    monkeypatch.setattr(worker, "RENDER_FLAGS", (*worker.RENDER_FLAGS, "--disable-3d-apis"))
    with Studio(engine="webgl") as studio, pytest.raises(SetupError, match="check WebGL"):
        wait(studio.renderer.start(P5))


def test_mismatched_libraries_are_a_setup_error(monkeypatch):
    old, new = assets.library_assets("v1", False), assets.library_assets("v2", False)
    monkeypatch.setattr(assets, "library_assets", lambda *_: old | {"v1": [old["v1"][0], new["v2"][1]]})
    with Studio(engine="webgl") as studio, pytest.raises(SetupError, match="libraries"):
        wait(studio.renderer.start(P5))


def test_a_missing_browser_is_a_setup_error(tmp_path):
    with Studio(browser=str(tmp_path / "none")) as studio, pytest.raises(SetupError, match="does not exist"):
        wait(studio.renderer.start(P5))


def test_many_renders_match_and_leave_no_process(engine):
    before = set(psutil.Process().children(True))
    with Studio(engine=engine, workers=1) as studio:
        first = studio.draw(small(RED))
        count = len(processes_of(studio))
        assert all(same(first, picture) for picture in studio.draw_all([small(RED)] * 40))
        assert len(processes_of(studio)) <= count + 1
        ours = set(psutil.Process().children(True)) - before
    assert not running(list(ours))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_command(tmp_path, how):
    (tmp_path / "a.js").write_text(small(RED))
    (tmp_path / "b.js").write_text(STUCK)
    command = [sys.executable, "-m", "limner_plugin.cli", "render", tmp_path, "--out", tmp_path, "--json"]
    # A shell starts background jobs with Ctrl-C ignored, and the command would inherit that.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "text": True}
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        assert '"ok"' in process.stdout.readline()
        children = process.children(True)
        process.send_signal(how)
        assert process.wait(60) != 0
        assert len(children) > 3 and not running(children)
        assert how != signal.SIGINT or "Traceback" not in process.stderr.read()
