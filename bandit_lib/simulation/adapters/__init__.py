"""How user code is recognised, isolated, called and validated. It holds no algorithm."""
