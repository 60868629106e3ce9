"""What a policy is, and how one is found and kept from doing harm."""
