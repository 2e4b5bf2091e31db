"""What an agent is made of: experience, exploration, estimates, schedules and replay."""
