import contextlib
import gc
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Rejected, Sample
from limner.media.p5.extract import MAX_REPLY, extract_sketch
from support import sketch, sketches

CODE = sketch("eyes/graphic-a").strip()
DRAFT = "function setup() {\n  createCanvas(512, 512, WEBGL);\n  circle(0, 0, 9);\n}"
OUTLINE = "function setup() {\n  createCanvas(512, 512, WEBGL);\n  // as above\n}"


def fence(code, tag="js"):
    return f"```{tag}\n{code}\n```"


REPLIES = {
    "fenced": fence(CODE),
    "no tag": fence(CODE, ""),
    "odd tag": fence(CODE, "P5.js"),
    "titled": fence(CODE, 'javascript title="eye.js"'),
    "tildes": f"~~~js\n{CODE}\n~~~",
    "long fence": f"````js\n{CODE}\n````",
    "prose": f"Here's my eye (it's {{bold}}):\n\n{fence(CODE)}\n\nIt calls `function setup()` once.",
    "fence after words": f"Sure: ```js\n{CODE}``` Enjoy!",
    "fence named in prose": f"I answer in a ```js block, as asked.\n{fence(CODE)}",
    "code on the fence line": f"```js {CODE} ```",
    "fence left open": f"```js\n{CODE}\n",
    "fence left open before prose": f"```js\n{CODE}\n\nThat's all (for now.",
    "only a closing fence": f"{CODE}\n```\nDone.",
    "restarted": f"```js\nfunction setup() {{\n```js\n{CODE}\n```",
    "crlf and bom": "\ufeff" + fence(CODE).replace("\n", "\r\n"),
    "think": f"<think>\n{fence(DRAFT)}\n</think>\n{fence(CODE)}",
    "think opened by the prompt": f"{fence(DRAFT)}\nNo.</think>{fence(CODE)}",
    "think that starts as code": f"{DRAFT}\n</think>\n{CODE}",
    "odd fence in think": f"<think>```js\nlet a = (</think>\n{fence(CODE)}",
    "think afterwards": f"{fence(CODE)}\n<think>{fence(DRAFT)}</think>",
    "channels": f"<|channel|>analysis<|message|>{fence(DRAFT)}<|end|><|channel|>final<|message|>{CODE}<|return|>",
    "draft first": f"{fence(DRAFT)}\nBetter:\n{fence(CODE)}",
    "outline last": f"{fence(CODE)}\nIn short:\n{fence(OUTLINE)}",
    "other blocks": f"{fence('npm i p5', 'bash')}\n{fence(CODE)}\n{fence('fill(0);')}\n{fence('<p>hi</p>', 'html')}",
    "html": fence(f'<html><script src="p5.js"></script><script>\n{CODE}\n</script></html>', "html"),
    "bare html": f"<!DOCTYPE html>\n<script>\n{CODE}\n</script>",
    "no fence": f"Let me draw it.\n\n{CODE}\n\nThis draws an eye, and I'm done.",
    "no fence, list after": f"{CODE}\n\n- bold shapes\n- flat colour",
    "no fence, one word after": f"{CODE}\nEnjoy!",
    "special tokens": f"<|im_start|>assistant\n{fence(CODE)}<|im_end|>\n<|endoftext|>",
    "special token on bare code": f"{CODE}<|im_end|>",
    "other special tokens": f"<s>{CODE}</s><pad><pad>",
    "answer tags": f"<answer>{CODE}</answer>",
    "invented next turn": f"{fence(CODE)}<|im_end|>\n<|im_start|>user\n{fence(DRAFT)}",
}


@pytest.mark.parametrize("truncated", [False, True])
@pytest.mark.parametrize("name", REPLIES)
def test_finds_the_sketch(name, truncated):
    assert extract_sketch(REPLIES[name], truncated).strip() == CODE


@pytest.mark.parametrize(
    "code",
    [
        *(path.read_text() for kind in ("eyes", "weak", "cheats", "faulty", "washes") for path in sketches(kind)),
        f"/*\nAn eye. Use it so:\n```js\nfoo()\n```\n</think>\n*/\n{DRAFT}\n",
        f"const note = `\nThis is ${{[1].map(n => `{{${{n}}`)}} text <|im_end|>\n\\`\\`\\`\n`;\n{DRAFT}",
        "new p5(p => {\n  p.setup = () => { p.createCanvas(9, 9); p.circle(1, 1, 1); };\n})",
        "const s = function (p) {\n  p.setup = function () { p.createCanvas(9, 9); };\n};\nnew p5(s);\n",
        f"let a,\n  b\nconst open = /[({{'\"]/g, half = a / 2 / b\n{DRAFT}\nconst last = 3",
        f"'use strict';\np5.disableFriendlyErrors = true;\n{DRAFT}\nfor (const k of [1]) a = k\n",
        "function draw() { circle(1, 1, 1); }",
    ],
    ids=lambda code: code[:20],
)
def test_a_plain_script_comes_through_whole(code):
    assert extract_sketch(code) == code


def test_a_sketch_split_over_fences_is_joined():
    parts = [
        "const R = 70;",
        "function setup() { createCanvas(9, 9); iris(R); }",
        "function iris(r) { circle(0, 0, r); }",
    ]
    reply = "\nThen:\n".join(map(fence, [*parts, "function unused() {}", "const R = 5;"]))
    assert extract_sketch(reply) == "\n\n".join(parts) + "\n"


def test_chat_messages_give_only_the_assistants_sketch():
    messages = [{"role": "user", "content": fence(DRAFT)}, {"role": "assistant", "content": [{"text": fence(CODE)}]}]
    assert extract_sketch(Sample(completion=messages).completion).strip() == CODE


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sorry.",
        "I would write function setup() and then draw.",
        f"<think>{fence(CODE)}</think>I can't.",
        fence("def setup():\n    createCanvas(1, 1)", "python"),
        fence("fill(0);"),
        fence(CODE) + " " * MAX_REPLY,
    ],
    ids=lambda reply: reply[:20],
)
def test_no_sketch(reply):
    with pytest.raises(Rejected, match=r"^no sketch"):
        extract_sketch(reply)


@pytest.mark.parametrize(
    ("reply", "flag"),
    [
        (f"```js\n{CODE[:-40]}", False),
        (CODE[:-40], False),
        (f"Here it is:\n{CODE[:-40]}", False),
        ("Here:\n```js\n", False),
        (f"<think>First {fence(CODE)} and then", False),
        (f"{fence(OUTLINE)}\nIn full:\n```js\n{CODE[:-40]}", False),
        (f"```js\n{DRAFT}\nfunction lashes(n)", False),
        (f"```html\n<script>\n{CODE[:-40]}", False),
        (f"{DRAFT}\nfunction las", True),
        ("Let me think about", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_truncated(reply, flag):
    with pytest.raises(Rejected, match=r"^truncated"):
        extract_sketch(reply, flag)


def test_a_whole_sketch_counts_when_a_repeat_of_it_is_cut():
    assert extract_sketch(f"{fence(CODE)}\nAgain:\n```js\n{CODE[:-40]}", truncated=True).strip() == CODE


@given(st.integers(0, len(DRAFT) - 1))
def test_a_cut_anywhere_in_setup_is_truncation(length):
    with pytest.raises(Rejected, match=r"^truncated"):
        extract_sketch(f"Here:\n```js\n{DRAFT[:length]}", truncated=True)


PIECES = [
    "```",
    "```js\n",
    "`",
    "\n",
    " ",
    "<think>",
    "</think>",
    "<|",
    "<|im_start|>user",
    "<script",
    "<script>",
    "/*",
]
PIECES += ["(/[", "${", "{", "}", '"', "function ", "function setup(", "setup=", "let a;\nSo it\n", "a(\n", "a.", "\\"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join), st.booleans())
def test_any_text_gives_code_or_a_reason(reply, truncated):
    try:
        assert extract_sketch(reply, truncated).strip()
    except Rejected as rejection:
        assert str(rejection).startswith(("no sketch", "truncated"))


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join).filter(lambda text: "im_start" not in text))
def test_nothing_in_a_thought_changes_the_sketch(thought):
    assert extract_sketch(f"<think>{thought}</think>\n{fence(CODE)}").strip() == CODE


@pytest.mark.parametrize("piece", PIECES)
def test_work_is_linear(piece):
    def cost(length):
        gc.collect(1)
        gc.freeze()  # Or a collection of all that other tests left behind could land inside the measurement.
        began = time.thread_time()
        for start in ("", "let a = 1;\n", "```js\nfunction setup() {"):
            with contextlib.suppress(Rejected):
                extract_sketch(start + piece * (length // len(piece)))
        gc.unfreeze()
        return time.thread_time() - began

    # Sixteen times the text would cost 256 times as much if the work were quadratic.
    assert cost(48_000) < 64 * cost(3_000) + 0.02
