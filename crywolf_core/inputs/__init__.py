"""Checking what users give: arguments, files and optional dependencies."""
