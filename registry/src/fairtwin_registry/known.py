"""The index of known plugins, which lets an error name the package to install."""

KNOWN_PLUGINS: dict[str, tuple[str, ...]] = {
    "fairtwin-aif360": ("reweigh",),
    "fairtwin-auto": ("auto",),
    "fairtwin-classic": ("c45", "naive-bayes"),
    "fairtwin-datasets": (
        *("adult", "census", "german", "file"),
        *("contrastive-adult", "tyranny", "augmentation-census", "augmentation-german"),
    ),
    "fairtwin-fairlearn": ("reduction", "threshold"),
    "fairtwin-faiss": ("nn",),
    "fairtwin-metrics": ("accuracy", "eo_gap", "audit"),
    "fairtwin-report": ("html",),
    "fairtwin-sampling": ("oversample", "smote", "fair-smote"),
    "fairtwin-sklearn": ("logistic", "boosting", "forest", "svm", "mlp", "table"),
    "fairtwin-stargan": ("stargan", "consistent"),
    "fairtwin-vision": (
        *("images", "celeba", "dif", "fairface", "colored-digits", "pixels", "resnet"),
        *("contrastive-celeba", "contrastive-dif"),
    ),
}
