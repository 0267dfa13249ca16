"""The parts of question answering: chunks, search, context, a knowledge graph and memory."""
