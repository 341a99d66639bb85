"""The estimators' arithmetic, on class codes and without scikit-learn, which is slow to import."""
