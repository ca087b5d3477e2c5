"""Compiled loops and threads. They lie here so that both packages can use them."""
