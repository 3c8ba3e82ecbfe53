import base64
import io
import socket

import pytest
from PIL import Image

from limner import Picture, Rejected
from support.render import RED, Studio, centre, pixels, same, small

CHANCE = small(
    "brush.load(); brush.fill('#27a', 150); brush.circle(random(9), noise(1) * 9, 25); brush.reBlend();"
    "fill(Math.random() * 255, Date.now() % 255, crypto.getRandomValues(new Uint8Array(1))[0]);"
    "circle(millis() + performance.now(), second() + new Date().getMilliseconds(), 20);"
)


def test_the_same_seed_gives_the_same_pixels_in_any_order(studio, engine):
    other = small("randomSeed(5); brush.seed(2); brush.line(0, 0, random(40), 9);")
    pictures = studio.draw_all([CHANCE, other, other, CHANCE, CHANCE, other, CHANCE])
    assert all(same(pictures[0], pictures[index]) for index in (3, 4, 6))
    with Studio(engine=engine, workers=1) as fresh, Studio(engine=engine, seed=1, workers=1) as reseeded:
        assert same(pictures[0], fresh.draw(CHANCE))
        assert not same(pictures[0], reseeded.draw(CHANCE))


def test_p5_2_repeats_itself_too(fast):
    code = small("brush.set('2B', '#000', 2); brush.fill('#f00', 255); brush.circle(0, 0, 30);")
    first, *others = (fast.draw(code, "v2") for _ in range(4))
    assert pixels(first).min() < 200 and all(same(first, other) for other in others)


def test_nothing_is_left_for_the_next_sketch(studio):
    places = ["window", "Object.prototype", "p5.prototype", "brush", "parent", "top", "localStorage", "sessionStorage"]
    leave = "".join(f"try {{ {place}.left = 'x'; }} catch {{}}" for place in places)
    leave += "try { document.cookie = 'left'; } catch {} window.name = 'left'; brush.scaleBrushes(9);"
    look = "".join(f"try {{ if ({place}.left === 'x') return; }} catch {{}}" for place in places)
    look += "try { if (document.cookie) return; } catch {} if (window.name) return;"
    before = studio.draw(CHANCE)
    assert "all left" in studio.draw(small(leave + "throw Error('all left');")).error
    assert centre(studio.draw(small(look + RED))) == (255, 0, 0)
    assert same(before, studio.draw(CHANCE))


def test_a_sketch_reaches_no_network(studio):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        port = tcp.getsockname()[1]
        udp.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{port}/"
        stun = f"stun:127.0.0.1:{udp.getsockname()[1]}"
        call = f"new RTCPeerConnection({{iceServers: [{{urls: `{stun}`}}], iceCandidatePoolSize: 1}})"
        markup = (
            f"<img src={url}><link rel=preconnect href={url}><link rel=stylesheet href={url}>"
            f"<iframe src={url}></iframe>"
            f'<iframe srcdoc="<script>{call}</script>"></iframe><form action={url}></form>'
        )
        tries = [
            f"fetch('{url}')",
            f"const x = new XMLHttpRequest(); x.open('GET', '{url}', false); x.send()",
            f"navigator.sendBeacon('{url}', 'a')",
            f"new WebSocket('ws://127.0.0.1:{port}')",
            f"loadJSON('{url}'); loadImage('{url}'); httpGet('{url}'); createImg('{url}', '')",
            f"import('{url}')",
            f"open('{url}')",
            f"top.location = '{url}'",
            call,
            f"document.body.insertAdjacentHTML('beforeend', '{markup}'); document.forms[0].submit()",
        ]
        picture = studio.draw(small("".join(f"try {{ {each} }} catch {{}}\n" for each in tries) + RED))
        assert centre(picture) == (255, 0, 0)
        (left,) = studio.draw_all([f"async function setup() {{ createCanvas(9, 9); location = '{url}'; await 0; }}"])
        assert isinstance(left, Picture | Rejected)
        for server, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            server.settimeout(0.5)
            with pytest.raises(TimeoutError):
                receive()


def test_a_sketch_reads_no_file_and_runs_no_new_code(studio, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    read = f"const x = new XMLHttpRequest(); x.open('GET', '{(tmp_path / 'secret.txt').as_uri()}', false); x.send();"
    tries = [read, "eval('1');", "Function('1');", "(() => {}).constructor('1');"]
    picture = studio.draw(small("".join(f"try {{ {each} return; }} catch {{}}" for each in tries) + RED))
    assert centre(picture) == (255, 0, 0)


@pytest.mark.parametrize("canvas", ["createCanvas(96, 96, WEBGL);", "createCanvas(96, 96); translate(48, 48);"])
def test_the_capture_cannot_be_faked(studio, canvas):
    fakes = """
        const black = new Uint8ClampedArray(96 * 96 * 4);
        const fake = () => ({ data: black, width: 96, height: 96, pixels: black.buffer, buffer: black.buffer });
        const owners = [HTMLCanvasElement.prototype, CanvasRenderingContext2D.prototype,
            WebGL2RenderingContext.prototype,
            MessagePort.prototype, Uint8Array.prototype, Object.getPrototypeOf(Uint8Array.prototype), WeakMap.prototype,
            Reflect, JSON, window, drawingContext, drawingContext.canvas];
        const names = ["toDataURL", "toBlob", "getImageData", "readPixels", "drawImage", "getContext", "postMessage",
            "slice", "get", "apply", "stringify", "Uint8Array", "btoa", "loadPixels", "isContextLost"];
        for (const owner of owners) for (const name of names) try { owner[name] = fake; } catch {}
        Function.prototype.call = Function.prototype.apply = Promise.prototype.then = Object.prototype.rgb = fake;
        Object.prototype.pixels = black.buffer;
    """
    assert same(studio.draw(small(RED + fakes, canvas=canvas)), studio.draw(small(RED, canvas=canvas)))


def test_text_and_images_leave_no_mark(studio):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8)).save(buffer, "PNG")
    url = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
    on_buffer = "const g = createGraphics(96, 96); {} image(g, -48, -48);"
    codes = [
        small("fill(0); textSize(40); text('eye', -30, 0);"),
        small("fill(0); textSize(40); text('eye', 9, 50);", canvas="createCanvas(96, 96);"),
        small(on_buffer.format("g.drawingContext.fillText('eye', 9, 50); g.drawingContext.strokeText('eye', 9, 50);")),
        small("image(art, -48, -48, 96, 96);", f"let art; function preload() {{ art = loadImage('{url}'); }}"),
        small(on_buffer.format(f"const i = new Image(); i.src = '{url}'; g.drawingContext.drawImage(i, 0, 0);")),
        small(f"fill(0); [...atob('{'QUJD' * 400}')].forEach((c, i) => rect(i % 40, i / 40, 1, 1));"),
        small(f"fill(0); {[[0] * 50] * 50}.forEach((row, y) => row.forEach((v, x) => rect(x, y, 1, 1)));"),
    ]
    for picture in studio.draw_all(codes):
        assert pixels(picture).min() == 255
        assert any(word in " ".join(picture.repairs) for word in ("text", "images", "embedded"))


def test_messages_from_a_sketch_are_short_plain_text(fast):
    picture = fast.draw(small("throw new Error('\\x1b[2J\\n\\ud800' + 'a'.repeat(1e6));"))
    assert picture.error.isprintable() and len(picture.error) < 300
