"""Store the sample model's answer for the home page: `python sample_data/generate_answer.py`."""

from archesong import train
from archesong.samples import HOME_CLIP, SAMPLE_CALLS
from archesong.workspace.sample_answer import write_sample_answer

if __name__ == "__main__":
    write_sample_answer(train(SAMPLE_CALLS).identify(HOME_CLIP))
