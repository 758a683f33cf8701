"""Let a model write, and measure how fluent it is."""

from collections.abc import Sequence

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from vectors.model.language_model import LanguageModel
from vectors.model.spans import Tokens


def write(model: LanguageModel, prompts: Sequence[Tokens], limit: int) -> list[str]:
    """Greedy answers, so that a run repeats. One cut at `limit` tokens ends in an ellipsis."""
    model.check_length(max(map(len, prompts)) + limit)
    stops = model.network.generation_config.eos_token_id or model.chat.tokenizer.eos_token_id or 0
    stops = stops if isinstance(stops, list) else [stops]
    ids, mask = _padded(model, prompts, "left")
    with torch.inference_mode():
        output = model.network.generate(
            input_ids=ids,
            attention_mask=mask,
            max_new_tokens=limit,
            do_sample=False,
            eos_token_id=stops,
            pad_token_id=stops[0],
        )
    return [
        model.chat.decode(row, special=False).strip() + ("" if row[-1] in stops else "…")
        for row in output[:, ids.shape[1] :].tolist()
    ]


def surprise(model: LanguageModel, texts: Sequence[Tokens], skip: int) -> float:
    """The mean negative log-probability of each token after the first `skip`."""
    ids, mask = _padded(model, texts, "right")
    with torch.inference_mode():
        logits = model.network(input_ids=ids, attention_mask=mask, use_cache=False).logits
    scored = mask[:, skip:].bool()
    predicted = logits[:, skip - 1 : -1].to(ids.device)[scored].float()
    return float(functional.cross_entropy(predicted, ids[:, skip:][scored]))


def _padded(
    model: LanguageModel, prompts: Sequence[Tokens], side: str
) -> tuple[torch.Tensor, torch.Tensor]:
    rows = [torch.tensor(prompt, device=model.network.device) for prompt in prompts]
    ids = pad_sequence(rows, batch_first=True, padding_value=-1, padding_side=side)
    return ids.clamp(min=0), (ids >= 0).long()
