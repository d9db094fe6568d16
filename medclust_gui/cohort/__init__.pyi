from medclust_gui.cohort.tree.estimator import MMDBMClassifier as MMDBMClassifier
