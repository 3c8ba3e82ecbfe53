"""slime's own rollout manager, on a CPU."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from support.hosts import host_module, stand_ins


@contextmanager
def slime_rollouts(monkeypatch, generate):
    """Gives a function that runs one step for parsed arguments, and returns the training data and the logs.

    `generate` stands in for SGLang. From a request's body it makes the reply's text, its token ids, and whether it
    was cut.
    """

    class Router(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply({"workers": []})

        def do_POST(self):
            text, ids, cut = generate(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            tokens = [[-1.0, token, None] for token in ids]
            info = {"finish_reason": {"type": "length" if cut else "stop"}, "output_token_logprobs": tokens}
            self.reply({"text": text, "meta_info": info})

        def reply(self, body):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 128)
    router = ThreadingHTTPServer(("127.0.0.1", 0), Router)
    threading.Thread(target=router.serve_forever, args=(0.01,), daemon=True).start()
    managers, generation = host_module("slime.ray.rollout"), host_module("slime.rollout.sglang_rollout")
    monkeypatch.setattr(host_module("slime.rollout.sample_hooks"), "_current_rollout_id", None)
    logs = {}
    monkeypatch.setattr(managers.logging_utils, "log", lambda args, metrics, step_key: logs.update(metrics))
    monkeypatch.setattr(managers, "configure_logger", lambda: None)
    monkeypatch.setattr(managers, "start_rollout_servers", lambda args, pg: ({}, []))
    monkeypatch.setattr(managers, "Lock", SimpleNamespace(options=lambda **_: SimpleNamespace(remote=lambda: None)))

    def run(args, step=7):
        vars(args).update(sglang_router_ip="127.0.0.1", sglang_router_port=router.server_port, sglang_dp_size=1)
        vars(args).update(sglang_server_concurrency=64, sglang_speculative_algorithm=None)
        generation.GenerateState.clear_instances()
        with stand_ins():
            manager = managers.RolloutManager.__ray_actor_class__(args, None)
            manager._split_train_data_by_dp = lambda data: data
            data = manager.generate(step)
            if args.eval_interval:
                manager.eval(step)
            return data, logs

    try:
        yield run
    finally:
        router.shutdown()
        router.server_close()
