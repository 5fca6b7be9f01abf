"""People, tokens, sign-in and the settings that the lead keeps."""
