"""Transports only carry messages between clients and their sessions."""
