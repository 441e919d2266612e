"""What happens around each gap between sentences. A cue is an array by position, and 0 where it is unknown."""
