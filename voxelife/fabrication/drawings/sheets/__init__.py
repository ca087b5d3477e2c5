"""The model as slices to stack, nested on sheets for a laser cutter or a router."""
