"""StarGAN for tables: rows become tokens, the generator moves tokens, and real values replace the moved ones."""
