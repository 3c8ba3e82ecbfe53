"""OpenRLHF's `--train.agent_func_path`, which knows the answer's tokens and runs a prompt's samples together."""

from typing import Any

from openrlhf.utils.agent import SingleTurnAgentExecutor

from limner_plugin.hosts.answers import without_end_tokens, without_placeholders
from limner_plugin.hosts.groups import GroupTracker
from limner_plugin.hosts.openrlhf.logs import SampleLogs
from limner_plugin.hosts.samples import at_full_length, paths_of, sample_of
from limner_plugin.hosts.scorers import running_scorer


class AgentExecutor(SingleTurnAgentExecutor):  # type: ignore[misc]
    """Generates as the host does, then scores the answer."""

    def __init__(self) -> None:
        super().__init__()
        self._scorer = running_scorer()
        self._groups = GroupTracker()
        self._logs = SampleLogs()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    async def execute(
        self,
        prompt: str,
        label: object,
        sampling_params: Any,
        max_length: int,
        hf_tokenizer: Any,
        llm_engine: Any,
        images: Any = None,
    ) -> dict[str, Any]:
        if at_full_length():
            sampling_params.ignore_eos = True
        # The host starts a prompt's samples at once, and hands all of them the same `sampling_params` object.
        with self._groups.member((id(sampling_params), prompt, repr(label))) as group:
            output, answer = await self._respond(
                prompt, label, sampling_params, max_length, hf_tokenizer, llm_engine, images
            )
            asked = {"prompt": prompt, "prompt_images": paths_of(images), "label": label}
            sample = sample_of({"group": group.name, **asked, **answer})
            (score,) = await self._scorer.score([sample])
            self._groups.record(group, score)
            group.scored.append((sample, score))
        reward = await self._groups.reward(group, score, self._scorer)
        await self._groups.ended(group)
        logs = self._logs.of(self._scorer.overview, sample, score, group.scored)
        output.update(reward=reward, scores=reward, extra_logs=logs)
        return output

    async def _respond(
        self, prompt: str, label: object, params: Any, max_length: int, processor: Any, engine: Any, images: Any
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """What the host trains on, and the fields of the `Sample` that the policy gave."""
        output = await super().execute(prompt, label, params, max_length, processor, engine, images)
        ((start, end),) = output["action_ranges"]
        # Special tokens are kept, since `</think>` is one in some tokenizers.
        answer = without_end_tokens(processor.decode(output["observation_tokens"][start:end]))
        output["observation_tokens"][start:end] = without_placeholders(
            output["observation_tokens"][start:end], processor
        )
        return output, {"completion": answer, "truncated": output["truncated"]}
