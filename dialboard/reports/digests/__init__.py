"""The weekly digest and the alerts: what is worth a message, and how it is sent."""
