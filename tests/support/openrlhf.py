"""OpenRLHF's own rollout and advantage code, on a CPU."""

import asyncio
from types import SimpleNamespace

import torch

from support.hosts import host_module, openrlhf_args

PROMPT = "<|im_start|>user\nSay a number, like this:\n1 is one<|im_end|>\n<|im_start|>assistant\n"


class OpenRLHF:
    """OpenRLHF's rollout actor and experience maker, with scripted replies in place of vLLM."""

    def __init__(self, tokenizer, args=None):
        self.tokenizer = tokenizer
        self.engines = host_module("openrlhf.trainer.ray.vllm_engine")
        self.generator = host_module("openrlhf.trainer.ppo_utils.samples_generator").SamplesGenerator
        self.maker = host_module("openrlhf.trainer.ppo_utils.experience_maker").RemoteExperienceMaker
        self.batches = host_module("openrlhf.trainer.ppo_utils.experience")
        flags = "--actor.model_name_or_path none --train.agent_func_path none.py --algo.kl.init_coef 0"
        self.args = args or openrlhf_args([*flags.split(), "--rollout.micro_batch_size", "3"])

    async def group(self, executor, replies, prompt=PROMPT, label="", room=4096, images=None, tokenizer=None):
        """One prompt's responses. A reply that ends in `...` was cut by the token limit."""
        script = iter(replies)
        tokenizer = tokenizer or self.tokenizer
        text = getattr(tokenizer, "tokenizer", tokenizer)

        async def generate(ids, params, multi_modal_data=None):
            reply = next(script)
            cut = reply.endswith("...")
            tokens = text.encode(reply, add_special_tokens=False) + [text.eos_token_id] * (not cut)
            output = SimpleNamespace(token_ids=tokens, finish_reason="length" if cut else "stop", logprobs=None)
            return SimpleNamespace(outputs=[output])

        actor = SimpleNamespace(executor=executor, generate=generate)
        params = SimpleNamespace(max_tokens=3072, logprobs=None)
        run = self.engines.RolloutRayActor.__ray_actor_class__.generate_responses
        return await run(actor, prompt, label, params, 3072 + room, tokenizer, len(replies), images)

    def rollout(self, executor, *groups):
        async def together():
            return await asyncio.gather(*(self.group(executor, **group) for group in groups))

        return [response for responses in asyncio.run(together()) for response in responses]

    def experiences(self, responses, group_size, estimator="group_norm"):
        """What the actor trains on, one for each sample."""
        self.args.rollout.n_samples_per_prompt, self.args.algo.advantage.estimator = group_size, estimator
        strategy = SimpleNamespace(args=self.args)
        generator = self.generator(strategy, None, None, self.tokenizer, [])
        maker = self.maker(None, None, None, None, SimpleNamespace(value=0), strategy, self.tokenizer)
        samples = [generator._process_response_into_experience(each, max_len=8192) for each in responses]
        batches = maker.split_rollout_samples(samples)
        for batch in batches:
            batch.kl = torch.zeros(batch.action_mask.shape)
        batches = maker.compute_advantages_and_returns(batches)
        return [item for batch in batches for item in self.batches.split_experience_batch(batch)]

    def learn(self, responses, group_size, estimator="group_norm"):
        """Each sample's advantage, and the logs of the batch that would be trained on."""
        items = self.experiences(responses, group_size, estimator)
        advantages = [item.advantages[item.action_mask.bool()][0].item() for item in items]
        return advantages, {name: torch.tensor(v) for name, v in self.batches.make_experience_batch(items).info.items()}
