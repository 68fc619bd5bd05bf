"""Measures tapline, and two other ways to drive a phone, against simulated phones."""
