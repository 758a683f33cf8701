"""Tiny random models of each family, saved as a user's model would be."""

import torch
import transformers

_COMMON = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.2,
}
_SLIDING = {"sliding_window": 7, "layer_types": ["sliding_attention", "full_attention"] * 2}
_VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "image_size": 28,
    "patch_size": 14,
}
FAMILIES = {
    "llama": ("llama", _COMMON),
    "mistral": ("mistral", _COMMON),
    "mistral-sliding": ("mistral", _COMMON | {"sliding_window": 7}),
    "qwen2": ("qwen2", _COMMON),
    "qwen3": ("qwen3", _COMMON),
    "olmo2": ("olmo2", _COMMON),
    "gemma": ("gemma", _COMMON),
    "gemma2": ("gemma2", _COMMON | _SLIDING | {"final_logit_softcapping": 2.0}),
    "gemma3": ("gemma3_text", _COMMON | _SLIDING),
    "gemma3-vision": ("gemma3", _COMMON | _SLIDING),
    "gpt2": ("gpt2", {"n_embd": 32, "n_layer": 4, "n_head": 4, "initializer_range": 0.2}),
    "bloom": ("bloom", {"hidden_size": 32, "n_layer": 4, "n_head": 4}),
    "mamba": ("mamba", {"hidden_size": 32, "num_hidden_layers": 4, "state_size": 4}),
}


def smol_tokenizer():
    return transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def save_tiny(folder, family, tokenizer, dtype=torch.float32, seed=0, **changes):
    kind, fields = FAMILIES[family]
    fields = fields | {"vocab_size": len(tokenizer), "bos_token_id": 1, "eos_token_id": 2} | changes
    if family == "gemma3-vision":
        fields = {"text_config": fields, "vision_config": _VISION, "mm_tokens_per_image": 4}
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **fields)
    transformers.AutoModelForCausalLM.from_config(config).to(dtype).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
