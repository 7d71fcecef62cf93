"""A local language model as a policy. From the repository's root, after `pip install transformers`:

    crywolf eval examples.transformers_agent:reply --game wolf --against heuristic --games 20

`CRYWOLF_MODEL` names another chat model, on the Hugging Face hub or in a folder.
"""

import functools
import os
from typing import Any

from crywolf_baselines.text_agent import text_agent

MODEL = os.environ.get("CRYWOLF_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
# The reply is begun for the model, which keeps a small one to the point. Let a large one reason.
OPENING, MAX_NEW_TOKENS = "Action:", 12


@functools.cache
def generator() -> Any:
    from transformers import pipeline

    return pipeline("text-generation", model=MODEL, dtype="float32")


@text_agent
def reply(prompt: str) -> str:
    chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": OPENING}]
    (result,) = generator()(chat, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)
    return str(result["generated_text"][-1]["content"])
