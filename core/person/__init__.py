"""Who the user is, their people and their plans. All three are views of facts, and nothing here is stored."""
