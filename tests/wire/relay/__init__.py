"""Carries MADs to ibsim and back as a fabric would: late, or not at all."""
