"""The parts of a document intake: attachments, prompts, a schema, retries, a check and a vote."""
