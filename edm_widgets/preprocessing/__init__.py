"""Operations on single variables: transforms, resampling, trends, seasonality, artefacts and replicates."""
