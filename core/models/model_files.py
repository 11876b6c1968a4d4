"""Where the encoder comes from, and the files of a prepared one."""

from pathlib import Path

from assets import FOLDER

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = "model.safetensors"
DOWNLOAD_BYTES = 475_710_651
DOWNLOADS = "download"

TOKENIZER = "sentencepiece.bpe.model"
WORD_TABLE = "words.bin"
GRAPH = "encoder.onnx"
PREPARED = (TOKENIZER, WORD_TABLE, GRAPH)
BUNDLED = FOLDER / "model"

DIMENSIONS = 384
LONGEST_INPUT = 128


def is_prepared(folder: Path) -> bool:
    return all((folder / name).is_file() for name in PREPARED)
