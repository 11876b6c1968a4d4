"""Where the encoder comes from, and the files of a prepared one."""

from pathlib import Path

from assets import FOLDER

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
# Vectors that were stored under another id cannot be compared with this encoder's.
ENCODER_ID = "granite-107m-d6cffd33"

TOKENIZER = "sentencepiece.bpe.model"
WEIGHTS = "model.safetensors"
SHA256 = {
    TOKENIZER: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
}
DOWNLOAD_BYTES = 219_069_283
DOWNLOADS = "download"

WORD_TABLE = "word_table.bin"
LOWER_GRAPH = "lower_layers.onnx"
UPPER_GRAPH = "upper_layers.onnx"
PREPARED = (TOKENIZER, WORD_TABLE, LOWER_GRAPH, UPPER_GRAPH)
# What memtray 0.1 prepared from another model.
OUTDATED = ("words.bin", "encoder.onnx")
BUNDLED = FOLDER / "model"
JUDGE_GRAPH = FOLDER / "judge" / "judge.onnx"

DIMENSIONS = 384
LAYERS = 6
# The judge was trained on top of this many of the encoder's layers.
SHARED_LAYERS = 2
LONGEST_INPUT = 256


def is_prepared(folder: Path) -> bool:
    return all((folder / name).is_file() for name in PREPARED)


def is_outdated(folder: Path) -> bool:
    return not is_prepared(folder) and any((folder / name).is_file() for name in OUTDATED)
