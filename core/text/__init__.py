"""Pure functions on text: words, sentences, dates and secrets."""
