"""gistrank"""
