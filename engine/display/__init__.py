"""Results as text: charts, tables and sentences, shared by the command line and the app."""
