"""OpenRLHF's `--train.agent_func_path`, which knows the answer's tokens and runs a prompt's samples together."""

from typing import Any

from openrlhf.utils.agent import SingleTurnAgentExecutor

from limner_plugin.hosts.answers import without_end_tokens
from limner_plugin.hosts.groups import GroupTracker
from limner_plugin.hosts.openrlhf.text_reward import extra_logs
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.scorers import running_scorer


class AgentExecutor(SingleTurnAgentExecutor):  # type: ignore[misc]
    """Generates as the host does, then scores the answer."""

    def __init__(self) -> None:
        super().__init__()
        self._scorer = running_scorer()
        self._groups = GroupTracker()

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
        # The host starts a prompt's samples at once, and hands all of them the same `sampling_params` object.
        with self._groups.member((id(sampling_params), prompt, repr(label))) as group:
            output: dict[str, Any] = await super().execute(
                prompt, label, sampling_params, max_length, hf_tokenizer, llm_engine, images
            )
            ((start, end),) = output["action_ranges"]
            # Special tokens are kept, since `</think>` is one in some tokenizers.
            answer = without_end_tokens(hf_tokenizer.decode(output["observation_tokens"][start:end]))
            known = {"prompt": prompt, "label": label, "truncated": output["truncated"], "group": group.name}
            sample = sample_of({"completion": answer, **known})
            (score,) = await self._scorer.score([sample])
            self._groups.record(group, score.reward)
        reward = await self._groups.stand_in(group) if score.reward is None else score.reward
        output.update(reward=reward, scores=reward, extra_logs=extra_logs(self._scorer.overview, sample, score))
        return output
