"""The methods that join several studies into one record."""
