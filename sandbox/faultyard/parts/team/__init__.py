"""The agents of a team, and the board, records and mail that they share."""
