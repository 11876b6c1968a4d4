"""The encoder and the judge: text in, numbers out."""
