"""A local language model as a policy. From the repository's root, after `pip install transformers`:

    crywolf eval examples.transformers_agent:reply --game wolf --against heuristic --games 20

`CRYWOLF_MODEL` names another chat model, on the Hugging Face hub or in a folder.
"""

import functools
import os
from typing import Any

from crywolf_baselines.text_agent import Completion, text_agent

MODEL = os.environ.get("CRYWOLF_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
# The reply is begun for the model, which keeps a small one to the point. Let a large one reason.
OPENING, MAX_NEW_TOKENS = "Action:", 16


@functools.cache
def loaded() -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    return model, AutoTokenizer.from_pretrained(MODEL)


@text_agent
def reply(prompt: str) -> Completion:
    model, tokenizer = loaded()
    chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": OPENING}]
    given = tokenizer.apply_chat_template(
        chat, continue_final_message=True, return_dict=True, return_tensors="pt"
    )
    read = given["input_ids"].shape[1]
    written = model.generate(**given, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)[0, read:]
    return Completion(
        OPENING + tokenizer.decode(written, skip_special_tokens=True),
        cut_off=len(written) == MAX_NEW_TOKENS,
        prompt_tokens=read,
        completion_tokens=len(written),
    )
