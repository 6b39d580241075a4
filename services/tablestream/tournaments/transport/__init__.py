"""The methods of `TournamentService`."""
