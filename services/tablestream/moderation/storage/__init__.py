"""Where moderation keeps mutes, silences and reports, and how it reaches the chat that the engines keep."""
